import { count, groupBy, isFinished, NODE, type KubeEvent, type Pod } from '../../model';
import { lastSeenAt } from '../events';
import { conditionOf, reasonIn, isTrue } from '../health';
import { healthOf } from '../rules';
import { podPvcFindings } from './pvcs';
import {
  containerFindings,
  crashedLately,
  isLooping,
  missingConfig,
  notFoundIn,
  statusesOf,
} from './containers';
import { tentative, type Finding, type DiagnosisContext } from './finding';

/** Pods that fail alike are examined once, so a diagnosis costs the same for 3 replicas or 3,000. */
const MOST_PODS_EXAMINED = 3;
/** Other warnings, such as one about DNS, are given for pods that start all the same. */
const BLOCKS_SET_UP = /^(Failed(?!Scheduling)|NetworkNotReady)/;
/** What Cluster Autoscaler says of a pod, and Karpenter's `Nominated`. */
const AUTOSCALER_NEWS = /^(TriggeredScaleUp|NotTriggerScaleUp|FailedScaleUp|Nominated)$/;
/** Cluster Autoscaler too gives up on a node after this long. */
const NODE_PROVISION_MS = 15 * 60_000;

export function findingsAmong(context: DiagnosisContext, pods: readonly Pod[]): Finding[] {
  const { now } = context;
  const suspects = pods.flatMap((pod) => {
    if (pod.metadata.deletionTimestamp) return [];
    const { state, reason } = healthOf(pod);
    const statuses = statusesOf(pod);
    const loop = statuses.find((each) => isLooping(each, now));
    if (loop)
      return { pod, rank: 0, state: `${loop.name} ${loop.lastState?.terminated?.reason ?? ''}` };
    if (state !== 'ready') return { pod, rank: state === 'failed' ? 1 : 2, state: reason };
    return statuses.some((each) => crashedLately(each, now)) ? { pod, rank: 3, state: reason } : [];
  });
  // Of pods that are alike, the oldest has been so for longest.
  const created = ({ pod }: { pod: Pod }) => pod.metadata.creationTimestamp ?? '';
  const sorted = suspects.sort((a, b) => a.rank - b.rank || created(a).localeCompare(created(b)));
  const alike = [...groupBy(sorted, ({ state }) => state).values()];
  return alike.slice(0, MOST_PODS_EXAMINED).flatMap(([{ pod }, ...rest]) => {
    const others = rest.length > 0 ? [`In the same state: ${count(rest.length, 'other pod')}`] : [];
    return podFindings(context, pod).map((finding) => ({
      ...finding,
      evidence: [...others, ...finding.evidence],
    }));
  });
}

export function podFindings(context: DiagnosisContext, pod: Pod): Finding[] {
  if (pod.status?.phase === 'Succeeded') return [];
  if (pod.status?.reason || (pod.status?.phase === 'Failed' && !pod.spec?.nodeName)) {
    return [
      context.podFinding(
        'Condition',
        pod,
        `was stopped: ${reasonIn(pod.status, 'no reason is given')}`,
      ),
    ];
  }
  const isReady = healthOf(pod).state === 'ready';
  if (!pod.spec?.nodeName) return isReady ? [] : schedulingFindings(context, pod);
  // A pod on a lost node goes on saying what it last said.
  const node = !isFinished(pod) && context.getIfAllowed({ ...NODE, name: pod.spec.nodeName });
  if (node && healthOf(node).state === 'failed')
    return [
      context.finding('Condition', node, `Pod ${pod.metadata.name} ${onLostNode(pod)}`, [
        healthOf(node).reason,
      ]),
    ];
  const hasCrashed = statusesOf(pod).some(
    (each) => crashedLately(each, context.now) || isLooping(each, context.now),
  );
  if (isReady && !hasCrashed) return [];
  const events = context.events(pod);
  const findings = containerFindings(context, pod, events);
  if (findings.length > 0 || isReady) return findings;
  return [...setUpFindings(context, pod, events), ...gateFindings(context, pod)];
}

function onLostNode({ spec }: Pod): string {
  return `is on the node ${spec?.nodeName ?? ''}, which is not ready`;
}

function schedulingFindings(context: DiagnosisContext, pod: Pod): Finding[] {
  const { schedulingGates = [], schedulerName = 'default-scheduler' } = pod.spec ?? {};
  const finding = (why: string, evidence?: string[]) =>
    context.podFinding('Unschedulable', pod, why, evidence, pod.metadata.creationTimestamp);
  if (schedulingGates.length > 0) {
    return [
      finding(
        `is held back by the scheduling gates ${schedulingGates.map(({ name }) => name).join(', ')}`,
      ),
    ];
  }
  const scheduled = conditionOf(pod, 'PodScheduled');
  if (!scheduled) return [finding(`has not been picked up by its scheduler, ${schedulerName}`)];
  const { message = 'no reason is given' } = scheduled;
  // What follows says that evicting other pods would not help, which is rarely the question.
  const why = message.replace(/\s*(no new claims to deallocate, )?preemption:.*/s, '');
  const evidence = [`PodScheduled: ${reasonIn(scheduled, '')}`];
  const [pvcs, events] = [podPvcFindings(context, pod), context.events(pod)];
  const scaling = events.find(({ reason = '' }) => AUTOSCALER_NEWS.test(reason));
  if (scaling) evidence.push(context.quote(scaling));
  const { nominatedNodeName } = pod.status ?? {};
  const awaited = isNodeBeingAdded(scaling, context.now)
    ? 'the node that the autoscaler is adding'
    : nominatedNodeName && `room on the node ${nominatedNodeName}`;
  if (awaited) return [...pvcs, tentative(finding(`waits for ${awaited}`, evidence))];
  const unplaced = finding(`cannot be scheduled: ${why}`, evidence);
  // A pod that waits for a volume has as long as the volume does.
  return [...pvcs, { ...unplaced, due: (pvcs[0] ?? unplaced).due }];
}

function isNodeBeingAdded(news: KubeEvent | undefined, now: number): boolean {
  if (news?.reason !== 'TriggeredScaleUp' && news?.reason !== 'Nominated') return false;
  return now - Date.parse(lastSeenAt(news)) < NODE_PROVISION_MS;
}

/** Volumes and the sandbox come before any container, and only events tell of their failure. */
function setUpFindings(
  context: DiagnosisContext,
  pod: Pod,
  events: readonly KubeEvent[],
): Finding[] {
  const lost = events.find(({ reason }) => reason === 'NodeNotReady');
  if (lost && lost === events[0]) {
    return [context.podFinding('Condition', pod, onLostNode(pod), [context.quote(lost)])];
  }
  if (statusesOf(pod).some(({ state }) => !state?.waiting)) return [];
  return events
    .filter(({ reason = '' }) => BLOCKS_SET_UP.test(reason))
    .slice(0, 3)
    .map((event) => {
      const wanted = notFoundIn(event.message ?? '');
      if (wanted && context.surelyExists(wanted.type, pod.metadata.namespace, wanted.name)) {
        const stale = `mounts the ${wanted.type.kind} ${wanted.name}, which exists now. The kubelet tries again within about two minutes`;
        return tentative(context.podFinding('MissingConfig', pod, stale, [context.quote(event)]));
      }
      const absent = missingConfig(event.message ?? '');
      return absent
        ? context.podFinding('MissingConfig', pod, `mounts ${absent}`, [context.quote(event)])
        : context.podFinding('Warning', pod, `cannot be set up: ${reasonIn(event, '')}`, [
            context.quote(event),
          ]);
    });
}

function gateFindings(context: DiagnosisContext, pod: Pod): Finding[] {
  return (pod.spec?.readinessGates ?? [])
    .filter(({ conditionType }) => !isTrue(conditionOf(pod, conditionType)))
    .map(({ conditionType }) =>
      context.podFinding('Condition', pod, `waits for its readiness gate ${conditionType}`),
    );
}
