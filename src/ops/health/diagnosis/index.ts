// From an object to what is wrong with it: a walk to its pods, PVCs and events.
import {
  controllerOf,
  CRON_JOB,
  groupBy,
  INGRESS,
  isBuiltIn,
  isKind,
  JOB,
  NODE,
  POD,
  podSelectorOf,
  PVC,
  SERVICE,
  type KubeObject,
} from '../../model';
import { conditionsOf, lastWriteOf, reasonIn, type Health } from '../health';
import { healthOf, isCustom } from '../rules';
import { hasLaterSuccess } from '../rules/cron-job';
import { pressuresOf } from '../rules/infrastructure';
import { pvcFindings } from './pvcs';
import { deletionFindings } from './deletion';
import { isWarning, tentative, timeAfter, type Finding, type DiagnosisContext } from './finding';
import { ingressFindings, serviceFindings } from './network';
import { podFindings } from './pods';
import { cronJobFindings, workloadFindings } from './workloads';

/** An operator may say "not ready" for this long while it builds something. */
const CUSTOM_GRACE_MS = 5 * 60_000;

/** `health` is what the object says of itself. */
export function findingsOf(
  context: DiagnosisContext,
  object: KubeObject,
  health: Health,
): Finding[] {
  const specific = specificFindings(context, object, health);
  const isEnough = specific.length > 0 || health.state === 'ready' || context.lookup.isLoading;
  const found = withoutRepeats(isEnough ? specific : ownFindings(context, object, health));
  const findings = isOver(context, object, health) ? found.map(tentative) : found;
  const { refusals } = context;
  if (refusals.length === 0) return findings;
  const caveat = 'This diagnosis may be incomplete, because some reads were forbidden';
  return [
    ...findings,
    { ...tentative(context.finding('Warning', object, caveat, refusals)), isCaveat: true },
  ];
}

function specificFindings(
  context: DiagnosisContext,
  object: KubeObject,
  { state }: Health,
): Finding[] {
  if (state === 'terminating') return deletionFindings(context, object);
  if (isKind(object, POD)) return podFindings(context, object);
  if (isKind(object, CRON_JOB)) return cronJobFindings(context, object, state);
  if (isKind(object, INGRESS)) return ingressFindings(context, object);
  if (isKind(object, SERVICE)) return serviceFindings(context, object);
  if (isKind(object, PVC)) return state === 'ready' ? [] : pvcFindings(context, object);
  if (isKind(object, NODE)) return state === 'ready' ? pressureFindings(context, object) : [];
  return podSelectorOf(object) ? workloadFindings(context, object) : [];
}

function pressureFindings(context: DiagnosisContext, node: KubeObject): Finding[] {
  return pressuresOf(node).map(({ condition, words }) =>
    context.finding(
      'NodePressure',
      node,
      `Node ${node.metadata.name} ${words} (${condition.type})`,
      [`${condition.type} is True: ${reasonIn(condition, 'no reason given')}`],
    ),
  );
}

/** Whether a failure needs nobody any more: someone has stopped the object, or a later try stands for it. */
function isOver(context: DiagnosisContext, object: KubeObject, { state, paused }: Health): boolean {
  if (state !== 'failed') return paused === true && isCustom(object);
  if (isKind(object, CRON_JOB)) return object.spec?.suspend === true;
  const { namespace } = object.metadata;
  if (isKind(object, JOB))
    return hasLaterSuccess(
      asRun(object),
      (context.list({ type: JOB, namespace }) ?? []).map(asRun),
    );
  const owner = controllerOf(object.metadata);
  if (!isKind(object, POD) || object.status?.phase !== 'Failed' || !owner || !isBuiltIn(owner))
    return paused === true;
  const controller = context.getIfAllowed({ ...owner, namespace });
  if (!controller) return false;
  const health = healthOf(controller);
  return health.state !== 'failed' || isOver(context, controller, health);
}

function asRun(job: KubeObject) {
  const { metadata } = job;
  return {
    metadata,
    created: metadata.creationTimestamp,
    controller: controllerOf(metadata),
    health: healthOf(job),
  };
}

/** With nothing more to walk to, what is left is the object's own conditions and warnings. */
function ownFindings(
  context: DiagnosisContext,
  object: KubeObject,
  { state, reason }: Health,
): Finding[] {
  const who = `${object.kind} ${object.metadata.name}`;
  const warnings = context.events(object).filter(isWarning).slice(0, 3);
  const evidence = [
    ...conditionsOf(object).map(
      (condition) =>
        `${condition.type} is ${condition.status}: ${reasonIn(condition, 'no reason given')}`,
    ),
    ...warnings.map(context.quote),
  ];
  if (state === 'failed' || (isCustom(object) && state === 'progressing')) {
    const finding = context.finding(
      'Condition',
      object,
      `${who} is not ready: ${reason}`,
      evidence,
    );
    if (state === 'failed') return [finding];
    const due = timeAfter(finding.since ?? lastWriteOf(object), CUSTOM_GRACE_MS);
    return [{ ...finding, tentative: true, due }];
  }
  // Pods that are merely starting have their own, earlier findings if something is wrong.
  const isStarting = isKind(object, POD) || podSelectorOf(object) !== undefined;
  const [latest] = isStarting ? [] : warnings;
  if (!latest) return [];
  const finding = context.finding(
    'Warning',
    object,
    `${who} has a warning: ${reasonIn(latest, '')}`,
    evidence,
  );
  // Of an object that reports no state, an old warning says little.
  return [state === 'unknown' ? tentative(finding) : finding];
}

/** Pods in different phases of one loop, such as pulling and backing off, have one cause. */
function withoutRepeats(findings: readonly Finding[]): Finding[] {
  const keyOf = ({ cause, logs, gist, message }: Finding) =>
    `${cause} ${logs?.container ?? gist ?? message}`;
  return [...groupBy(findings, keyOf).values()].map(([{ gist, ...first }]) => first);
}
