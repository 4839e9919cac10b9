import { selectionOf, type Cluster, type Selection } from '../cluster';
import { count, describeRef, hasCode, OpsError, qualifiedName, type Ref } from '../model';
import type { Goal } from './goals';
import type { Health } from './health';
import { observe, type Look } from './observe';

export interface WaitOptions {
  /** To set a time limit, abort it with a `Timeout` error. */
  readonly signal: AbortSignal;
  /** Called when what is seen of an object changes. */
  readonly report?: (ref: Ref, message: string) => void;
}

/** From this many objects of one kind in one namespace, one watch serves them all. */
const WORTH_ONE_WATCH = 4;

/** Waits until every goal is met, or one cannot be. */
export async function pursue(
  cluster: Cluster,
  goals: readonly Goal[],
  { signal, report }: WaitOptions,
): Promise<void> {
  const pending = selectionsOf(goals);
  const lastSeen = new Map<Goal, string>();
  const round = (look: Look) => {
    for (const [goal, selection] of pending) {
      const health = judge(goal, selection, look);
      if (!health) continue;
      if (health.state === 'ready') {
        pending.delete(goal);
        continue;
      }
      if (lastSeen.get(goal) !== health.reason) report?.(goal.ref, health.reason);
      lastSeen.set(goal, health.reason);
      if (health.state === 'failed' && !health.mayRecover) return goal;
    }
    return pending.size === 0 ? 'met' : undefined;
  };

  const ending = await observe(cluster, signal, round).catch((error: unknown) => {
    const [late] = pending.keys();
    if (!late || !signal.aborted || !hasCode(error, 'Timeout')) throw error;
    const others = pending.size > 1 ? `, and for ${count(pending.size - 1, 'other object')}` : '';
    const seen = lastSeen.get(late) ?? 'no answer from the server';
    const message = `${error.message.replace(/\.$/, '')} waiting for ${subject(late)} ${late.aim}${others}. Last seen: ${seen}.`;
    throw new OpsError('Timeout', message, { cluster: cluster.alias, ref: late.ref });
  });
  if (ending === 'met') return;
  throw new OpsError('Failed', `${subject(ending)} failed. ${lastSeen.get(ending) ?? ''}.`, {
    cluster: cluster.alias,
    ref: ending.ref,
  });
}

const subject = ({ ref }: Goal) => `${describeRef(ref)} on ${ref.cluster}`;

function judge(goal: Goal, selection: Selection, look: Look): Health | undefined {
  const { state, items, error } = look(selection);
  // When a definition is deleted, its whole kind goes with it.
  if (state === 'failed' && error?.code === 'NotFound') return goal.judge(undefined, look);
  if (state === 'failed' && error && error.code !== 'Unreachable') {
    throw error.with({ ref: goal.ref }, `Cannot wait for ${subject(goal)}. ${error.message}`);
  }
  if (state === 'live') return goal.judge(items.get(qualifiedName(goal.ref)), look);
  return error && { state: 'unknown', reason: error.message.replace(/\.$/, '') };
}

function selectionsOf(goals: readonly Goal[]): Map<Goal, Selection> {
  const collection = ({ ref }: Goal) => `${ref.apiVersion} ${ref.kind} ${ref.namespace ?? ''}`;
  const sizes = new Map<string, number>();
  for (const goal of goals) sizes.set(collection(goal), (sizes.get(collection(goal)) ?? 0) + 1);
  return new Map(
    goals.map((goal) => [
      goal,
      (sizes.get(collection(goal)) ?? 0) < WORTH_ONE_WATCH
        ? selectionOf(goal.ref)
        : { type: goal.ref, namespace: goal.ref.namespace },
    ]),
  );
}
