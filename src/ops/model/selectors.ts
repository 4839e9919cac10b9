import type { LabelSelector } from './api-types';
import { WORKLOAD_KINDS } from './kinds';
import { isRecord, valueAt, type KubeObject } from './object';
import { isAmong, REPLICATION_CONTROLLER, SERVICE } from './types';

/** The selector of a workload's or Service's pods, as a query. Undefined if it selects none. */
export function podSelectorOf(object: KubeObject): string | undefined {
  const selector = valueAt(object, ['spec', 'selector']);
  if (!isRecord(selector)) return undefined;
  const isMap = isAmong(object, [SERVICE, REPLICATION_CONTROLLER]);
  if (!isMap && !isAmong(object, WORKLOAD_KINDS)) return undefined;
  return (
    formatSelector(isMap ? { matchLabels: selector as Record<string, string> } : selector) ||
    undefined
  );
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

const TERMS = /(?:\([^)]*\)?|\\.|[^,])+/g;
const LABEL_TERM =
  /^\s*(?:!\s*(?<absent>[\w./-]+)|(?<key>[\w./-]+)(?:\s*(?<sign>!=|==?)\s*(?<value>[\w.-]*)|\s+(?<set>in|notin)\s*\((?<values>[\w.,\s-]*)\))?)\s*$/;

/** Reads a label selector as kubectl takes it. Undefined if it is none. */
export function parseSelector(text: string): LabelSelector | undefined {
  const terms = (text.match(TERMS) ?? []).map((term) => LABEL_TERM.exec(term)?.groups);
  if (!terms.every((term) => term !== undefined)) return undefined;
  const matchExpressions = terms.map(({ absent, key = '', sign, value, set, values = value }) => {
    if (absent) return { key: absent, operator: 'DoesNotExist' };
    if (values === undefined) return { key, operator: 'Exists' };
    const operator = sign === '!=' || set === 'notin' ? 'NotIn' : 'In';
    return { key, operator, values: values.split(',').map((each) => each.trim()) };
  });
  return { matchExpressions };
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

export interface Selectors {
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
}

/** A label could have such a key too, but one with a dot in it nearly always has a prefix and a slash. */
const FIELD_TERM =
  /^\s*(metadata|spec|status|involvedObject|regarding)\.[\w.]+\s*(!?=|(not)?in\b|$)/;

/** Sorts the terms of a typed selector, such as `app=web,status.phase=Failed`. */
export function splitSelector(text: string): Selectors {
  const terms = text.match(TERMS) ?? [];
  const fields = terms.filter((term) => FIELD_TERM.test(term));
  const labels = terms.filter((term) => !FIELD_TERM.test(term));
  return {
    labelSelector: labels.join().trim() || undefined,
    // Unlike a label selector, a field selector takes a space for part of the name or value.
    fieldSelector:
      fields.map((term) => term.trim().replace(/\s*(!?==?)\s*/, '$1')).join() || undefined,
  };
}
