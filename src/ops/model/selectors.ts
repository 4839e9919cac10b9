import type { LabelSelector } from './api-types';
import { isRecord, valueAt, type KubeObject } from './object';
import type { TypeRef } from './ref';
import {
  DAEMON_SET,
  DEPLOYMENT,
  JOB,
  REPLICA_SET,
  REPLICATION_CONTROLLER,
  sameKind,
  SERVICE,
  STATEFUL_SET,
} from './types';

const WITH_MAP_SELECTOR = [SERVICE, REPLICATION_CONTROLLER];
const WITH_LABEL_SELECTOR = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET, REPLICA_SET, JOB];

/** The kinds that choose pods by their labels. */
export const POD_SELECTING_KINDS: readonly TypeRef[] = [
  ...WITH_LABEL_SELECTOR,
  ...WITH_MAP_SELECTOR,
];

/** The selector of a workload's or Service's pods, as a query. Undefined if it selects none. */
export function podSelectorOf(object: KubeObject): string | undefined {
  const selector = valueAt(object, ['spec', 'selector']);
  if (!isRecord(selector)) return undefined;
  const among = (types: TypeRef[]) => types.some((type) => sameKind(type, object));
  if (among(WITH_LABEL_SELECTOR)) return formatSelector(selector) || undefined;
  if (!among(WITH_MAP_SELECTOR)) return undefined;
  return formatSelector({ matchLabels: selector as Record<string, string> }) || undefined;
}

export function formatSelector({ matchLabels = {}, matchExpressions = [] }: LabelSelector): string {
  const equalities = Object.entries(matchLabels).map(([key, value]) => `${key}=${value}`);
  const expressions = matchExpressions.map(({ key, operator, values = [] }) => {
    if (operator === 'Exists') return key;
    if (operator === 'DoesNotExist') return `!${key}`;
    return `${key} ${operator.toLowerCase()} (${values.join(',')})`;
  });
  return [...equalities, ...expressions].join(',');
}

export function matchesSelector(
  { matchLabels = {}, matchExpressions = [] }: LabelSelector,
  labels: Record<string, string> = {},
): boolean {
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key, operator, values = [] }) => {
      const exists = Object.hasOwn(labels, key);
      if (operator === 'Exists' || operator === 'DoesNotExist')
        return exists === (operator === 'Exists');
      return (exists && values.includes(labels[key] ?? '')) === (operator === 'In');
    })
  );
}

/** A field selector for one value, in which `\`, `,` and `=` stay data. */
export function fieldEquals(field: string, value: string): string {
  return `${field}=${value.replace(/[\\,=]/g, '\\$&')}`;
}
