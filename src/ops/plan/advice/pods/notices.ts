import type { Notice } from '../../../model';
import { admissionDoubts } from './admission';
import { noticeOf, type Doubt } from './doubt';
import type { Planned } from './effects';
import { nodeDoubts } from './nodes';
import { quotaDoubts } from './quota';
import { referenceDoubts } from './references';
import { serviceNotices } from './services';
import type { Surroundings } from './surroundings';
import { isLaunch, type Turnover } from './turnover';

/** What all the checks make of the turnovers of one namespace. */
export function noticesIn(
  namespace: string,
  turnovers: readonly [Turnover, ...Turnover[]],
  { trials, nodes, referenced, namespaces }: Surroundings,
  planned: Planned,
): Notice[] {
  const { limits, routing } = namespaces.get(namespace) ?? {};
  const ofQuota = quotaDoubts(namespace, turnovers, limits, trials, planned);
  const ofPods = turnovers.filter(isLaunch).flatMap((launch) => {
    const trial = trials.get(launch) ?? { type: 'skipped' };
    const doubts = [
      ...admissionDoubts(launch, trial, planned),
      ...[ofQuota.get(launch) ?? []].flat(),
      ...nodeDoubts(launch, trial, nodes),
      ...referenceDoubts(launch, referenced, planned),
    ];
    return distinct(doubts).map((doubt) => noticeOf(launch.ref, doubt));
  });
  const [{ ref }] = turnovers;
  const message =
    'Not checked: whether a Service is left with no pods, because the pods could not be read.';
  const ofServices: Notice[] = routing
    ? serviceNotices(ref.cluster, namespace, turnovers, routing, planned)
    : [{ code: 'PodsUnchecked', ref, message }];
  return [...ofPods, ...ofServices];
}

function distinct(doubts: readonly Doubt[]): Doubt[] {
  return [...new Map(doubts.map((doubt) => [doubt.reason, doubt])).values()];
}
