// Whether a namespace's quotas have room for the pods of a plan. A surge that fits only in part makes
// a rollout slower and no more, so what counts is the least room with which it gets to its end.
import {
  CRON_JOB,
  exceeds,
  formatQuantity,
  isAmong,
  KINDS_WITH_HISTORY,
  LIMIT_RANGE,
  parseQuantity,
  RESOURCE_QUOTA,
  sameKind,
  type KubeObject,
  type LimitRange,
  type PodSpec,
  type ResourceQuota,
} from '../../../model';
import { hasOutdatedPods } from '../../workloads';
import { isOverQuota, wordsOf } from './admission';
import { cannotStart, mayNotStart, unchecked, type Concern } from './concern';
import type { Planned } from './effects';
import { podOf, withDefaultResources } from './pod-of';
import { resourceIn, usageOf } from './quota-usage';
import type { Trial } from './trial';
import type { PodChange } from './pod-change';

/** Those of one namespace, as they are now. */
export interface NamespaceLimits {
  readonly quotas: readonly ResourceQuota[];
  readonly ranges: readonly LimitRange[];
}

interface Sized {
  readonly podChange: PodChange;
  readonly oldPod?: PodSpec;
  readonly newPod?: PodSpec;
}

/** `podChanges` are all those of the namespace. Each gets its worst concern, if it has one. */
export function quotaConcerns(
  namespace: string,
  podChanges: readonly PodChange[],
  limits: NamespaceLimits | undefined,
  trials: ReadonlyMap<PodChange, Trial>,
  planned: Planned,
): Map<PodChange, Concern> {
  const summed = limits && sumUp(namespace, podChanges, limits, trials, planned);
  const isRoomFixed = planned.affecting(namespace, [RESOURCE_QUOTA, LIMIT_RANGE]).length === 0;
  const stopping = podChanges.filter(({ stops }) => stops > 0);
  const concerns = new Map<PodChange, Concern>();
  for (const podChange of podChanges.filter(({ starts }) => starts > 0)) {
    const trial = trials.get(podChange);
    // The server also counts what a webhook injects, but it tries a pod on top of all present ones.
    const isFinal =
      isRoomFixed &&
      podChange.stopsFirst === 0 &&
      !hasUnknownUse(podChange) &&
      stopping.every((each) => each === podChange);
    const refusal =
      trial?.type === 'failed' && isOverQuota(trial) && isFinal
        ? cannotStart(`the server refuses it: ${wordsOf(trial.error)}`)
        : undefined;
    const own = summed ? summed.get(podChange) : unchecked('quota, because it could not be read');
    const concern = own?.code === 'PodsCannotStart' ? own : (refusal ?? own);
    if (concern) concerns.set(podChange, concern);
  }
  return concerns;
}

function sumUp(
  namespace: string,
  podChanges: readonly PodChange[],
  { quotas, ranges }: NamespaceLimits,
  trials: ReadonlyMap<PodChange, Trial>,
  planned: Planned,
): Map<PodChange, Concern> {
  const laterRanges = planned.list(LIMIT_RANGE, namespace, ranges);
  const sized = podChanges.map((podChange): Sized => {
    const trial = trials.get(podChange);
    const admitted = trial?.type === 'admitted' ? trial.pod.spec : undefined;
    const specOf = (workload: KubeObject | null, defaults: readonly LimitRange[]) =>
      workload ? withDefaultResources(podOf(workload, namespace).spec, defaults) : undefined;
    const [oldPod, newPod] = [
      specOf(podChange.before, ranges),
      specOf(podChange.after, laterRanges),
    ];
    if (!admitted || !newPod) return { podChange, oldPod, newPod };
    const inject = injection(newPod, admitted);
    return { podChange, oldPod: oldPod && inject(oldPod), newPod: inject(newPod) };
  });
  const found = planned.list(RESOURCE_QUOTA, namespace, quotas).flatMap((quota) => {
    const { status } = quotas.find(({ metadata }) => metadata.name === quota.metadata.name) ?? {};
    return Object.keys(quota.spec?.hard ?? {}).flatMap((name) =>
      shortages(sized, quota, name, parseQuantity(status?.used?.[name])),
    );
  });
  // Of several for one workload, a Map keeps the last.
  const order = ['PodsUnchecked', 'PodsMayNotStart', 'PodsCannotStart'];
  return new Map(found.sort(([, a], [, b]) => order.indexOf(a.code) - order.indexOf(b.code)));
}

/** Gives a pod what admission added to the one that was tried. The old pods will have got it too. */
function injection(sent: PodSpec, admitted: PodSpec): (spec: PodSpec) => PodSpec {
  const joined = (spec: PodSpec, list: 'containers' | 'initContainers') => [
    ...(admitted[list] ?? []).filter(({ name }) => !sent[list]?.some((own) => own.name === name)),
    ...(spec[list] ?? []),
  ];
  return (spec) => ({
    ...spec,
    containers: joined(spec, 'containers'),
    initContainers: joined(spec, 'initContainers'),
    overhead: admitted.overhead,
    priorityClassName: spec.priorityClassName ?? admitted.priorityClassName,
  });
}

/** Under one entry of a quota's `hard`. */
function shortages(
  sized: readonly Sized[],
  quota: ResourceQuota,
  name: string,
  used: number,
): [PodChange, Concern][] {
  const hard = parseQuantity(quota.spec?.hard?.[name]);
  const needs = sized.map(({ podChange, oldPod, newPod }) => {
    const [was = 0, is = 0] = [oldPod, newPod].map((pod) => pod && usageOf(pod, quota, name));
    const growth = podChange.starts * is - podChange.stops * was;
    const [first, last] = [is - podChange.stopsFirst * was, growth + podChange.stopsLast * was];
    return { podChange, is, growth, first, last };
  });
  const known = needs.filter(({ podChange }) => !hasUnknownUse(podChange));
  const total = (amounts: readonly number[]) => amounts.reduce((sum, each) => sum + each, 0);
  const freed = total(needs.map(({ growth }) => Math.max(0, -growth)));
  const grown = total(known.map(({ growth }) => Math.max(0, growth)));
  const amount = (value: number) => formatQuantity(resourceIn(name), Math.max(0, value));
  const subject = `ResourceQuota ${quota.metadata.name}`;

  const concernOf = ({ podChange, is, growth, first, last }: (typeof needs)[number]) => {
    if (podChange.starts === 0 || is === 0) return undefined;
    if (exceeds(is, hard))
      return cannotStart(
        `${subject} allows ${amount(hard)} of ${name}, and one pod needs ${amount(is)}`,
      );
    if (sameKind(podChange.ref, CRON_JOB)) return undefined;
    if (hasUnknownUse(podChange))
      return unchecked('room in the quota, because a rollout is in progress');
    const room = hard - used + freed - Math.max(0, -growth);
    const left = `${subject} has ${amount(room)} of ${name} left`;
    if (exceeds(first, room)) {
      const order = podChange.stopsLast > 0 ? ' before an old one stops' : '';
      return cannotStart(`${left}, and the first pod needs ${amount(first)} more${order}`);
    }
    if (exceeds(last, room))
      return mayNotStart(`${left}, and all of them need ${amount(last)} more`);
    return exceeds(growth, 0) && exceeds(grown, room)
      ? mayNotStart(`${left}, and the workloads of this change need ${amount(grown)} more`)
      : undefined;
  };
  return needs.flatMap((need): [PodChange, Concern][] => {
    const concern = concernOf(need);
    return concern ? [[need.podChange, concern]] : [];
  });
}

/**
 * A CronJob's pods come at another time. Halfway through a rollout, pods are not all like the
 * template, and a rollback may find those that it wants already running.
 */
function hasUnknownUse({ ref, before }: PodChange): boolean {
  if (sameKind(ref, CRON_JOB)) return true;
  return before !== null && isAmong(ref, KINDS_WITH_HISTORY) && hasOutdatedPods(before);
}
