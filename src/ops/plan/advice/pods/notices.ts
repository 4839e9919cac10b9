import type { Notice } from '../../../model';
import { admissionConcerns } from './admission';
import { noticeOf, type Concern } from './concern';
import type { Planned } from './effects';
import { nodeConcerns } from './nodes';
import { quotaConcerns } from './quota';
import { referenceConcerns } from './references';
import { serviceNotices } from './services';
import type { ClusterFacts } from './cluster-facts';
import { isPodStart, type PodChange } from './pod-change';

/** What all the checks make of the pod changes of one namespace. */
export function noticesIn(
  namespace: string,
  podChanges: readonly [PodChange, ...PodChange[]],
  { trials, nodes, referenced, namespaces }: ClusterFacts,
  planned: Planned,
): Notice[] {
  const { limits, routing } = namespaces.get(namespace) ?? {};
  const ofQuota = quotaConcerns(namespace, podChanges, limits, trials, planned);
  const ofPods = podChanges.filter(isPodStart).flatMap((podStart) => {
    const trial = trials.get(podStart) ?? { type: 'skipped' };
    const concerns = [
      ...admissionConcerns(podStart, trial, planned),
      ...[ofQuota.get(podStart) ?? []].flat(),
      ...nodeConcerns(podStart, trial, nodes),
      ...referenceConcerns(podStart, referenced, planned),
    ];
    return distinct(concerns).map((concern) => noticeOf(podStart.ref, concern));
  });
  const [{ ref }] = podChanges;
  const message =
    'Not checked: whether a Service is left with no pods, because the pods could not be read.';
  const ofServices: Notice[] = routing
    ? serviceNotices(ref.cluster, namespace, podChanges, routing, planned)
    : [{ code: 'PodsUnchecked', ref, message }];
  return [...ofPods, ...ofServices];
}

function distinct(concerns: readonly Concern[]): Concern[] {
  return [...new Map(concerns.map((concern) => [concern.reason, concern])).values()];
}
