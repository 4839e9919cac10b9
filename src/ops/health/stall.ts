import type { Cluster } from '../cluster';
import { describeRefOn, OpsError, refKey, throwIfAborted, withDeadline, type Ref } from '../model';
import { diagnose } from './diagnose';
import {
  graceMs,
  USUAL_GRACE_MS,
  type Cause,
  type Diagnosis,
  type Finding,
} from './diagnosis/finding';
import { waitError } from './wait-error';

const DIAGNOSIS_SECONDS = 5;
const CHECK_EVERY_MS = 4000;
const MOST_CHECKED = 3;
/** A container with no readiness probe is ready for a moment after each restart. */
const STEADY_MS = 10_000;

export const isCrash = ({ cause }: Finding) => cause === 'CrashLoop' || cause === 'OutOfMemory';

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

/** What is known of one object that has faults. */
interface Suspicion {
  readonly firstSeen: ReadonlyMap<Cause, number>;
  readonly crashes: boolean;
  readonly stall?: OpsError;
  readySince?: number;
}

/** Tells a rollout that is stuck from one that is slow: the same fault is found again and again. */
export class StallDetector {
  readonly #suspicions = new Map<string, Suspicion>();
  #nextCheck = Date.now() + CHECK_EVERY_MS;
  #turn = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly signal: AbortSignal,
  ) {}

  /** False until an object that was stuck with crashes has stayed ready for a while. */
  hasRecovered(ref: Ref, isReady: boolean): boolean {
    const suspicion = this.#suspicions.get(refKey(ref));
    if (!suspicion?.stall) return isReady;
    suspicion.readySince = isReady ? (suspicion.readySince ?? Date.now()) : undefined;
    return isReady && (!suspicion.crashes || Date.now() - (suspicion.readySince ?? 0) >= STEADY_MS);
  }

  /** The stall of the first of `pending` that has one. When that is due, it diagnoses a few anew. */
  async stallAmong(pending: readonly Ref[]): Promise<OpsError | undefined> {
    if (Date.now() >= this.#nextCheck) await this.#examineSome(pending);
    return pending.map((ref) => this.#suspicions.get(refKey(ref))?.stall).find(Boolean);
  }

  async #examineSome(pending: readonly Ref[]): Promise<void> {
    if (this.#turn >= pending.length) this.#turn = 0;
    const suspects = pending
      .filter((ref) => this.#suspicions.has(refKey(ref)))
      .slice(0, MOST_CHECKED);
    const inTurn = pending.slice(this.#turn, this.#turn + MOST_CHECKED);
    this.#turn += MOST_CHECKED;
    for (const ref of new Set([...suspects, ...inTurn])) {
      const diagnosis = await tryDiagnose(this.cluster, ref, this.signal);
      throwIfAborted(this.signal);
      if (diagnosis && diagnosis.health !== 'ready') this.#note(ref, diagnosis);
    }
    this.#nextCheck = Date.now() + CHECK_EVERY_MS;
  }

  #note(ref: Ref, diagnosis: Diagnosis): void {
    const now = Date.now();
    const before = this.#suspicions.get(refKey(ref));
    const faults = diagnosis.findings.filter(
      ({ tentative, isRetried }) => !tentative && !isRetried,
    );
    const since = ({ cause }: Finding) => before?.firstSeen.get(cause) ?? now;
    // What is stuck stays so when one fault gives way to another that it was hiding.
    const isStuck = faults.some((fault) => {
      const isKnownSoon = graceMs(fault.cause) < USUAL_GRACE_MS;
      return (before?.stall && isKnownSoon) || now - since(fault) >= graceMs(fault.cause);
    });
    const message = `${describeRefOn(ref)} is stuck`;
    if (faults.length === 0) this.#suspicions.delete(refKey(ref));
    else {
      this.#suspicions.set(refKey(ref), {
        firstSeen: new Map(faults.map((fault) => [fault.cause, since(fault)])),
        crashes: faults.some(isCrash),
        stall: isStuck ? waitError('Blocked', ref, message, diagnosis, faults[0]) : undefined,
      });
    }
  }
}
