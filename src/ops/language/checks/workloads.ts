// The parts of a pod or a built-in workload against each other.
import { closestTo } from '../../manifest';
import {
  isAmong,
  isRecord,
  matchesSelector,
  REPLICATION_CONTROLLER,
  RESTARTABLE_KINDS,
  sameKind,
  stringifyJson,
  valueAt,
  withoutNulls,
  type TypeRef,
} from '../../model';
import { labelSelectorAt, podLabelsOf } from '../../relations';
import { containerPathsOf, innerReferencesOf, isPlaceholder } from '../contents';
import { amountOf } from '../values';
import { didYouMean, type Fault } from './fault';

const SELECTOR = ['spec', 'selector'];
/** The server rounds a quantity up to this. */
const SMALLEST_STEP = 0.001;

export function workloadFaults(object: TypeRef): Fault[] {
  return [...selectorFaults(object), ...partFaults(object), ...requestFaults(object)];
}

function selectorFaults(object: TypeRef): Fault[] {
  const isPlainMap = sameKind(object, REPLICATION_CONTROLLER);
  if (!isPlainMap && !isAmong(object, RESTARTABLE_KINDS)) return [];
  const written = valueAt(object, SELECTOR);
  const selector = labelSelectorAt(isPlainMap ? { matchLabels: written } : written, SELECTOR);
  const labels = withoutNulls(podLabelsOf(object)?.value);
  if (!selector || !labels || matchesSelector(selector.value, labels)) return [];
  const wanted = Object.entries(selector.value.matchLabels ?? {});
  const values = [...wanted, ...Object.entries(labels)].flat();
  if (values.some((value) => typeof value !== 'string' || isPlaceholder(value))) return [];
  const [key, value] = wanted.find(([key, value]) => labels[key] !== value) ?? [];
  const fault = { code: 'selector-mismatch', severity: 'error' } as const;
  const message = 'The selector does not match the labels of the pod template';
  if (key === undefined) return [{ ...fault, message: `${message}.`, path: SELECTOR }];
  const has = Object.hasOwn(labels, key) ? `${key}=${labels[key] ?? ''}` : `no ${key}`;
  return [
    {
      ...fault,
      message: `${message}: it wants ${key}=${value ?? ''}, and the template has ${has}.`,
      path: [...SELECTOR, ...(isPlainMap ? [] : ['matchLabels']), key],
    },
  ];
}

function partFaults(object: TypeRef): Fault[] {
  // With aliases, a short text has thousands of mounts of thousands of volumes.
  const known = new Map<unknown, { names: Set<string>; isOpen: boolean }>();
  return innerReferencesOf(object).flatMap(({ to, value, path, declared }): Fault[] => {
    const { names, isOpen } = known.get(declared) ?? {
      names: new Set(declared.map((each) => each.value)),
      isOpen: declared.some((each) => isPlaceholder(each.value)),
    };
    known.set(declared, { names, isOpen });
    if (isOpen || names.has(value) || isPlaceholder(value)) return [];
    const meant = closestTo(value, names);
    const lack = to === 'volume' ? 'The pod has no volume' : 'The container has no port';
    const message = `${lack} named "${value}".${didYouMean(meant)}`;
    // The server takes a probe of a port that is not there, and only the kubelet stumbles.
    const severity = to === 'volume' ? 'error' : 'warning';
    return [{ code: 'missing-part', severity, message, path, meant }];
  });
}

function requestFaults(object: TypeRef): Fault[] {
  return containerPathsOf(object).flatMap((container) => {
    const path = [...container, 'resources', 'requests'];
    const requests = valueAt(object, path);
    return Object.entries(isRecord(requests) ? requests : {}).flatMap(([key, request]): Fault[] => {
      const limit = valueAt(object, [...container, 'resources', 'limits', key]);
      const excess = amountOf(request) - amountOf(limit);
      if (!(excess > Math.max(SMALLEST_STEP * 0.99, amountOf(limit) * 1e-12))) return [];
      const shown = typeof limit === 'string' ? limit : stringifyJson(limit);
      const message = `The request of ${key} is above its limit of ${shown}.`;
      return [{ code: 'resources', severity: 'error', message, path: [...path, key] }];
    });
  });
}
