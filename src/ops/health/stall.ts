import type { Cluster } from '../cluster';
import { OpsError, refKey, throwIfAborted, withDeadline, type Ref } from '../model';
import { diagnose } from './diagnosis';
import type { Cause, Diagnosis } from './diagnosis/finding';

const DIAGNOSIS_SECONDS = 5;
const CHECK_EVERY_MS = 4000;
const MOST_CHECKED = 3;

/** How many seconds a cause must last to count as a stall. A slow start often fails its probes at first. */
const PATIENCE: Partial<Record<Cause, number>> = {
  MissingImage: 3,
  MissingConfig: 3,
  ContainerFailed: 3,
  OutOfMemory: 3,
  MissingPort: 3,
  Paused: 3,
  Quota: 7,
  PodsRefused: 7,
  CrashLoop: 7,
  NoMatchingPods: 15,
  Unschedulable: 15,
  StuckRollout: 15,
  UnboundClaim: 30,
  Initialising: 180,
  NoAddress: 180,
};
const USUAL_PATIENCE = 60;

/** A diagnosis that adds to another message, so it neither fails nor keeps that message waiting long. */
export function tryDiagnose(
  cluster: Cluster,
  ref: Ref,
  until = cluster.connection.closed,
): Promise<Diagnosis | undefined> {
  const late = () => new OpsError('Timeout', 'The diagnosis took too long.');
  return withDeadline(DIAGNOSIS_SECONDS, late, until, (signal) =>
    diagnose(cluster, ref, signal),
  ).catch(() => undefined);
}

interface Stall {
  readonly ref: Ref;
  readonly diagnosis: Diagnosis;
}

/** Tells a rollout that is stuck from one that is slow: the same fault is found again and again. */
export class StallDetector {
  /** By object, then by cause. */
  readonly #firstSeen = new Map<string, Map<Cause, number>>();
  #nextCheck = Date.now() + CHECK_EVERY_MS;
  #turn = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly signal: AbortSignal,
  ) {}

  /** When that is due, diagnoses a few of `pending` in turn, and again a few that had a fault. */
  async check(pending: readonly Ref[]): Promise<Stall | undefined> {
    if (Date.now() < this.#nextCheck) return undefined;
    if (this.#turn >= pending.length) this.#turn = 0;
    const suspects = pending
      .filter((ref) => this.#firstSeen.get(refKey(ref))?.size)
      .slice(0, MOST_CHECKED);
    const inTurn = pending.slice(this.#turn, this.#turn + MOST_CHECKED);
    this.#turn += MOST_CHECKED;
    for (const ref of new Set([...suspects, ...inTurn])) {
      const diagnosis = await tryDiagnose(this.cluster, ref, this.signal);
      throwIfAborted(this.signal);
      if (diagnosis && this.#hasLasted(ref, diagnosis)) return { ref, diagnosis };
    }
    this.#nextCheck = Date.now() + CHECK_EVERY_MS;
    return undefined;
  }

  #hasLasted(ref: Ref, { health, findings }: Diagnosis): boolean {
    const now = Date.now();
    const before = this.#firstSeen.get(refKey(ref));
    const causes = new Map(findings.map(({ cause }) => [cause, before?.get(cause) ?? now]));
    this.#firstSeen.set(refKey(ref), causes);
    return (
      health !== 'ready' &&
      [...causes].some(
        ([cause, since]) => now - since >= (PATIENCE[cause] ?? USUAL_PATIENCE) * 1000,
      )
    );
  }
}
