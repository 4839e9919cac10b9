import {
  isForbidden,
  observe,
  selectionOf,
  selectionsFor,
  type Cluster,
  type Lookup,
  type Selection,
  type Watch,
} from '../cluster';
import {
  cancelled,
  count,
  describeRefOn,
  hasCode,
  INGRESS,
  isAmong,
  JOB,
  POD,
  qualifiedName,
  sameKind,
  SERVICE,
  WORKLOAD_KINDS,
  type KubeObject,
  type OpsError,
  type Ref,
} from '../model';
import { DELETED_MEANWHILE, type Goal } from './goals';
import { unknown, type Health } from './health';
import { StallDetector, tryDiagnose } from './stall';
import { cannotWait, waitError } from './wait-error';

export interface WaitOptions {
  /** To set a time limit, abort it with a `Timeout` error. */
  readonly signal: AbortSignal;
  /** Told which object the wait is for now, and what is seen of it, whenever either changes. */
  readonly report?: (ref: Ref, message: string) => void;
  /** Told of each object that is still waited for, whenever it is looked at. */
  readonly onSeen?: (ref: Ref, health: Health) => void;
  readonly onMet?: (ref: Ref, health: Health) => void;
  /** For a wait that nobody asked for. It gives up with `Cancelled` when someone deletes the object. */
  readonly following?: boolean;
  /** Told of a lasting fault, such as a missing image, and undefined once that is over. The wait goes on. */
  readonly onStall?: (stall: OpsError | undefined) => void;
}

/** Waits until every goal is met, or one cannot be. The error's `result` is then the diagnosis. */
export async function awaitGoals(
  cluster: Cluster,
  goals: readonly Goal[],
  options: WaitOptions,
): Promise<void> {
  const { signal, report, onSeen, onMet, following, onStall } = options;
  const selectionFor = selectionsFor(goals.map(({ ref }) => ref));
  const pending = new Map(
    goals.toSorted(causesFirst).map((goal) => [goal, selectionFor(goal.ref)]),
  );
  const lastSeen = new Map<Goal, string>();
  const endings = new Map<Goal, Health>();
  const stalls = onStall && new StallDetector(cluster, signal);
  let reported: { goal: Goal; reason: string } | undefined;
  let stall: OpsError | undefined;

  const reportForemost = () => {
    const goal = [...pending.keys()].find((each) => lastSeen.has(each));
    const reason = goal && lastSeen.get(goal);
    if (!goal || !reason || (goal === reported?.goal && reason === reported.reason)) return;
    reported = { goal, reason };
    report?.(goal.ref, reason);
  };

  const round = async ({ watch }: Lookup, _again: unknown, passed: readonly KubeObject[]) => {
    for (const [goal, shared] of pending) {
      const selection = isForbidden(watch(shared)) ? selectionOf(goal.ref) : shared;
      const ending = endings.get(goal) ?? endingAmong(passed, goal, watch);
      if (ending) endings.set(goal, ending);
      const health = ending ?? judge(goal, selection, watch);
      if (!health) continue;
      if (health === DELETED_MEANWHILE && following) throw cancelled();
      const isMet = isMetBy(health);
      lastSeen.set(goal, health.reason);
      onSeen?.(goal.ref, health);
      if (stalls?.hasRecovered(goal.ref, isMet) ?? isMet) {
        pending.delete(goal);
        onMet?.(goal.ref, health);
      } else if (isLost(health)) {
        reportForemost();
        throw await diagnosedError(
          cluster,
          goal,
          'Failed',
          `${describeRefOn(goal.ref)} failed. ${health.reason}`,
        );
      }
    }
    if (pending.size === 0) return true;
    reportForemost();
    const latest = await stalls?.stallAmong(suspectsAmong([...pending.keys()]));
    if (latest?.message !== stall?.message) onStall?.(latest);
    stall = latest;
    return undefined;
  };

  await observe(cluster, signal, round).catch(async (error: unknown) => {
    const [late] = pending.keys();
    if (!late || !signal.aborted || !hasCode(error, 'Timeout')) throw error;
    const others = pending.size > 1 ? `, and for ${count(pending.size - 1, 'other object')}` : '';
    const waiting = `${error.message.replace(/\.$/, '')} waiting for ${describeRefOn(late.ref)} ${late.aim}${others}`;
    throw await diagnosedError(
      cluster,
      late,
      'Timeout',
      `${waiting}. Last seen: ${lastSeen.get(late) ?? 'no answer from the server'}`,
    );
  });
}

async function diagnosedError(
  cluster: Cluster,
  { ref }: Goal,
  code: 'Failed' | 'Timeout',
  message: string,
): Promise<OpsError> {
  return waitError(code, ref, message, await tryDiagnose(cluster, ref));
}

function routesToPods({ ref }: Goal): boolean {
  return isAmong(ref, [SERVICE, INGRESS]);
}

/** When a workload and its Service are both late, the workload is the one to name. */
function causesFirst(a: Goal, b: Goal): number {
  return Number(routesToPods(a)) - Number(routesToPods(b));
}

/** A Service shows its pods' faults too, so it is examined only when no workload is left to name. */
function suspectsAmong(pending: readonly Goal[]): Ref[] {
  const hasWorkload = pending.some(({ ref }) => isAmong(ref, [POD, ...WORKLOAD_KINDS]));
  return pending.filter((goal) => !hasWorkload || !routesToPods(goal)).map(({ ref }) => ref);
}

/** A Job can be cleaned up the moment that it ends, so that no look finds it ended. */
function endingAmong(passed: readonly KubeObject[], goal: Goal, watch: Watch): Health | undefined {
  if (!sameKind(goal.ref, JOB)) return undefined;
  return passed
    .filter((it) => sameKind(it, JOB) && qualifiedName(it.metadata) === qualifiedName(goal.ref))
    .map((job) => goal.judge(job, watch))
    .find(
      (health) => health && health !== DELETED_MEANWHILE && (isMetBy(health) || isLost(health)),
    );
}

const isMetBy = ({ state, final }: Health) => state === 'ready' || final === true;

const isLost = ({ state, mayRecover }: Health) => state === 'failed' && !mayRecover;

function judge(goal: Goal, selection: Selection, watch: Watch): Health | undefined {
  const { state, items, error } = watch(selection);
  if (state === 'live') return goal.judge(items.get(qualifiedName(goal.ref)), watch);
  if (!error) return undefined;
  // When a CRD is deleted, its whole kind goes with it.
  if (error.code === 'NotFound') return goal.judge(undefined, watch);
  if (state === 'stale' || hasCode(error, 'Unreachable', 'Timeout', 'Failed'))
    return unknown(error.message);
  throw cannotWait(goal.ref, error);
}
