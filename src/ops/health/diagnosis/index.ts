import { observe, requireObject, type Cluster } from '../../cluster';
import {
  CRON_JOB,
  INGRESS,
  isKind,
  POD,
  podSelectorOf,
  PVC,
  SERVICE,
  type KubeObject,
  type Ref,
} from '../../model';
import { conditionsOf, reasonIn, type Health } from '../health';
import { readinessOf } from '../readiness';
import { isCustom } from '../rules';
import { claimFindings } from './claims';
import { deletionFindings } from './deletion';
import {
  Inquiry,
  isWarning,
  quoteEvent,
  sentence,
  tentative,
  type Diagnosis,
  type Finding,
} from './finding';
import { ingressFindings, serviceFindings } from './network';
import { podFindings } from './pods';
import { cronJobFindings, workloadFindings } from './workloads';

/** Walks from an object to its pods, claims and events, and says why it is not ready. */
export async function diagnose(
  cluster: Cluster,
  ref: Ref,
  signal: AbortSignal,
  { logs = true } = {},
): Promise<Diagnosis> {
  const object = await requireObject(cluster, ref, signal);
  const health = await observe(cluster, signal, ({ watch }) => readinessOf(object, watch));
  const inquiry = new Inquiry(cluster, signal, logs);
  const specific = await specificFindings(inquiry, object, health);
  const findings = withoutRepeats(
    specific.length > 0 || health.state === 'ready'
      ? specific
      : await ownFindings(inquiry, object, health),
  );
  const reason =
    (health.state === 'ready' ? undefined : findings[0]?.message) ?? sentence(health.reason);
  if (inquiry.refusals.size > 0) {
    const caveat = 'This diagnosis may be incomplete, as some reads were forbidden';
    const finding = inquiry.finding('Warning', object, caveat, [...inquiry.refusals]);
    findings.push({ ...tentative(finding), isCaveat: true });
  }
  return { health: health.state, reason, findings };
}

async function specificFindings(
  inquiry: Inquiry,
  object: KubeObject,
  { state }: Health,
): Promise<Finding[]> {
  if (state === 'terminating') return deletionFindings(inquiry, object);
  if (isKind(object, POD)) return podFindings(inquiry, object);
  if (isKind(object, CRON_JOB)) return cronJobFindings(inquiry, object, state);
  if (isKind(object, INGRESS)) return ingressFindings(inquiry, object);
  if (isKind(object, SERVICE)) {
    const findings = await serviceFindings(inquiry, object);
    // A Service that is ready with no pods is meant to have none.
    return findings.filter(({ cause }) => state !== 'ready' || cause !== 'NoMatchingPods');
  }
  if (isKind(object, PVC)) return state === 'ready' ? [] : claimFindings(inquiry, object);
  return podSelectorOf(object) ? workloadFindings(inquiry, object) : [];
}

/** With nothing more to walk to, what is left is the object's own conditions and warnings. */
async function ownFindings(
  inquiry: Inquiry,
  object: KubeObject,
  { state, reason }: Health,
): Promise<Finding[]> {
  const who = `${object.kind} ${object.metadata.name}`;
  const warnings = (await inquiry.events(object)).filter(isWarning).slice(0, 3);
  const conditions = conditionsOf(object);
  const evidence = [
    ...conditions.map(
      (condition) =>
        `${condition.type} is ${condition.status}: ${reasonIn(condition, 'no reason given')}`,
    ),
    ...warnings.map(quoteEvent),
  ];
  // Pods that are merely starting have their own, earlier findings if something is wrong.
  const isStarting = isKind(object, POD) || podSelectorOf(object) !== undefined;
  if (state === 'failed' || (isCustom(object) && state === 'progressing')) {
    const finding = inquiry.finding(
      'Condition',
      object,
      `${who} is not ready: ${reason}`,
      evidence,
    );
    // An operator can take many minutes to create a database, and says "not ready" all the while.
    return [state === 'failed' ? finding : tentative(finding)];
  }
  const [latest] = isStarting ? [] : warnings;
  return latest
    ? [
        inquiry.finding(
          'Warning',
          object,
          `${who} has a warning: ${reasonIn(latest, '')}`,
          evidence,
        ),
      ]
    : [];
}

/** Pods in different phases of one loop, such as pulling and backing off, have one cause. */
function withoutRepeats(findings: readonly Finding[]): Finding[] {
  const gist = ({ cause, message, ref, logs }: Finding) =>
    `${cause} ${logs?.container ?? message.replace(ref.kind === POD.kind ? ref.name : '', '').replace(/\(\w+\)\.$/, '')}`;
  return findings.filter(
    (finding, index) => findings.findIndex((other) => gist(other) === gist(finding)) === index,
  );
}
