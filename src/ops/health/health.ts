import type { Freshness } from '../cluster';
import { isRecord, valueAt, type KubeObject } from '../model';

export type HealthState = 'ready' | 'progressing' | 'failed' | 'terminating' | 'unknown';

export interface Health {
  readonly state: HealthState;
  /** A phrase with no full stop, such as `1 of 3 replicas available`. */
  readonly reason: string;
  /** The cluster keeps trying, as after a crash, so a wait outlasts this failure. */
  readonly mayRecover?: true;
  /** Someone has stopped it on purpose, so it is not expected to get further. */
  readonly paused?: true;
  /** Nothing more will be reported: it has run to its end, or its kind has no readiness. */
  readonly final?: true;
}

export const ready = (reason: string): Health => ({ state: 'ready', reason });
export const complete = (reason: string): Health => ({ state: 'ready', reason, final: true });
export const progressing = (reason: string): Health => ({ state: 'progressing', reason });
export const failed = (reason: string): Health => ({ state: 'failed', reason });
export const failing = (reason: string): Health => ({ state: 'failed', reason, mayRecover: true });
export const unknown = (reason: string): Health => ({ state: 'unknown', reason });

/** "Ready" is withdrawn when it cannot be confirmed. A problem that was seen is still shown. */
export function withdrawReady(health: Health, reason: string): Health {
  return health.state === 'ready' && !health.final ? unknown(reason) : health;
}

export function asOf(health: Health, freshness: Freshness): Health {
  return freshness.state === 'live'
    ? health
    : withdrawReady(health, `Not up to date. ${freshness.reason.message}`);
}

/** What has run to its end is complete, and not ready. */
export function stateWord({ state, final }: Health): string {
  return state === 'ready' && final ? 'complete' : state;
}

/** `progressing: 1 of 3 replicas available` */
export function describeHealth(health: Health): string {
  return `${stateWord(health)}: ${health.reason}`;
}

export interface Condition {
  readonly type: string;
  readonly status: string;
  readonly reason?: string;
  readonly message?: string;
  readonly observedGeneration?: number;
  readonly lastTransitionTime?: string;
  readonly lastUpdateTime?: string;
}

export function conditionsOf(object: KubeObject): Condition[] {
  return conditionsIn(valueAt(object, ['status', 'conditions']));
}

/** A custom resource may keep anything under `conditions`, so only what has the usual shape counts. */
export function conditionsIn(conditions: unknown): Condition[] {
  if (!Array.isArray(conditions)) return [];
  const text = (value: unknown) => (typeof value === 'string' && value ? value : undefined);
  return conditions.filter(isRecord).flatMap((entry) => {
    const { type, status, observedGeneration } = entry;
    if (typeof type !== 'string') return [];
    return {
      type,
      status: statusWord(typeof status === 'boolean' ? String(status) : text(status)),
      reason: text(entry.reason),
      message: text(entry.message),
      observedGeneration: typeof observedGeneration === 'number' ? observedGeneration : undefined,
      lastTransitionTime: text(entry.lastTransitionTime),
      lastUpdateTime: text(entry.lastUpdateTime),
    };
  });
}

function statusWord(status = 'Unknown'): string {
  return ['True', 'False'].find((word) => word.toLowerCase() === status.toLowerCase()) ?? status;
}

export function conditionOf(object: KubeObject, type: string): Condition | undefined {
  return conditionsOf(object).find((each) => each.type.toLowerCase() === type.toLowerCase());
}

export function isTrue(
  condition: Condition | undefined,
): condition is Condition & { status: 'True' } {
  return condition?.status === 'True';
}

/** `BackoffLimitExceeded: Job has reached the specified backoff limit` */
export function reasonIn(
  { reason, message }: { reason?: string; message?: string },
  otherwise: string,
): string {
  return [reason, message?.trim().replace(/\.$/, '')].filter(Boolean).join(': ') || otherwise;
}

/** Whether the status, or this one condition of it, was written for an earlier spec. */
export function isOutdated(object: KubeObject, condition?: Condition): boolean {
  const observed =
    condition?.observedGeneration ?? valueAt(object, ['status', 'observedGeneration']);
  // Argo Rollouts writes it as text.
  const isGiven = typeof observed === 'number' || (typeof observed === 'string' && observed !== '');
  return isGiven && Number(observed) < (object.metadata.generation ?? 0);
}

const TRUE_WHEN_HEALTHY =
  /^(Ready|Available|Accepted|Programmed|Healthy|Synced|AbleToScale|ScalingActive|PodScheduled|Progressing)$/;
const TRUE_WHEN_UNHEALTHY =
  /(Failed|Failure|Stalled|Degraded|Fallback|Pressure|NotReady|Unavailable)$/;

/** When its trouble began, if its status tells. */
export function unhealthySince(object: KubeObject): string | undefined {
  const times = conditionsOf(object)
    .filter(({ type, status }) =>
      (status === 'True' ? TRUE_WHEN_UNHEALTHY : TRUE_WHEN_HEALTHY).test(type),
    )
    .flatMap(({ lastTransitionTime: time }) => (time && Date.parse(time) ? time : []));
  return object.metadata.deletionTimestamp ?? times.sort()[0];
}

/** When someone last wrote it, or else created it. */
export function lastWriteOf({ metadata }: KubeObject): string | undefined {
  const times = (metadata.managedFields ?? []).flatMap(({ time }) => time ?? []);
  return times.sort().at(-1) ?? metadata.creationTimestamp;
}

export const NOT_OBSERVED = progressing('Its controller has not seen the latest change yet');

/** Trouble that a status gives for an earlier spec. Some controllers confirm a spec only once it works. */
export function superseded({ reason }: Health): Health {
  return progressing(`${reason}. Its controller has not confirmed the latest change yet`);
}

export function terminating({ metadata: { finalizers = [] } }: KubeObject): Health {
  const held = finalizers.length > 0 ? `, held by the finalizers ${finalizers.join(', ')}` : '';
  return { state: 'terminating', reason: `Being deleted${held}` };
}
