import type { Cluster } from '../cluster';
import {
  HOOK_ANNOTATION,
  isRelease,
  sameKind,
  typeKey,
  type Action,
  type KubeObject,
  type Outcome,
} from '../model';
import { goneGoal, readyGoal, expectedStatusOf, type Goal, type ExpectedStatus } from './goals';
import { awaitGoals, type WaitOptions } from './await-goals';
import { isAwaitedAfterWrite } from './rules';

const SKIP_ANNOTATIONS = ['kubeops/skip-wait', 'pulumi.com/skipAwait'];
const WRITTEN: readonly Action[] = ['created', 'configured', 'unchanged'];

/** Whether anything is left to wait for after this outcome. */
export function needsWait({ action, ref, object }: Outcome): boolean {
  // Helm has waited for its hooks, and may have deleted them since.
  if (isRelease(ref) || object?.metadata.annotations?.[HOOK_ANNOTATION]) return false;
  if (SKIP_ANNOTATIONS.some((key) => object?.metadata.annotations?.[key] === 'true')) return false;
  return action === 'deleted' || (WRITTEN.includes(action) && isAwaitedAfterWrite(ref));
}

/** Waits until each written object is ready and each deleted one is gone. */
export async function awaitOutcomes(
  cluster: Cluster,
  outcomes: readonly Outcome[],
  options: WaitOptions,
): Promise<void> {
  const byKind = new Map<string, ExpectedStatus>();
  const goals: Goal[] = [];
  for (const { action, ref, object } of outcomes.filter(needsWait)) {
    // A write to a subresource answers with another kind, such as a Scale.
    const known: KubeObject =
      object && sameKind(object, ref) ? object : { ...ref, metadata: { name: ref.name } };
    // Taking the last finalizer off an object is a write that ends in its deletion.
    if (
      action === 'deleted' ||
      (known.metadata.deletionTimestamp && !known.metadata.finalizers?.length)
    ) {
      goals.push(goneGoal(ref, known.metadata.uid));
      continue;
    }
    const kind = typeKey(ref);
    const expected = byKind.get(kind) ?? (await expectedStatusOf(cluster, ref, options.signal));
    byKind.set(kind, expected);
    goals.push(readyGoal(ref, known, expected));
  }
  await awaitGoals(cluster, goals, options);
}
