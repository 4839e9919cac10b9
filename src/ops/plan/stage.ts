import type { ApplySet } from '../model';
import type { ScopeRecord, Turn } from './application';
import type { Change } from './change';
import type { DrainOptions } from './nodes';
import type { ReleaseCheck } from './releases';

/** One step of a plan. `commit/run.ts` carries out each type. A dry run tries only their changes. */
export type Stage =
  | WriteStage
  /** Waits until the CRDs and Namespaces of the stage before can take the plan's other objects. */
  | { readonly type: 'awaitPrerequisites' }
  /** Waits until all that was written so far is ready. */
  | { readonly type: 'awaitReady' }
  /** Notes in an application's parent where its members are to be looked for. */
  | { readonly type: 'recordScope'; readonly record: ScopeRecord }
  /** Deletes an application's parent, unless it still has members to find. */
  | { readonly type: 'deleteParent'; readonly set: ApplySet; readonly turn: Turn }
  /** Fails if what helm would read is no longer what was reviewed. */
  | { readonly type: 'checkRelease'; readonly check: ReleaseCheck }
  /** Runs helm. The first change is the `release`, and the others are its effects. */
  | { readonly type: 'runHelm'; readonly changes: readonly Change[] }
  /** Evicts the pods that the node has when its turn comes. `changes` are those of the preview. */
  | ({ readonly type: 'evictPods'; readonly changes: readonly Change[] } & NodeDrain)
  /** Fails if a drained node still has pods that should have gone. */
  | ({ readonly type: 'checkNodeEmpty' } & NodeDrain);

/** Its changes are made concurrently. */
interface WriteStage {
  readonly type: 'write';
  readonly changes: readonly Change[];
  /** If one of them fails, the later stages are skipped. That is so for every other type of stage. */
  readonly required?: boolean;
}

export interface NodeDrain {
  readonly node: string;
  readonly options: DrainOptions;
}

export function writeStage(changes: readonly Change[]): WriteStage {
  return { type: 'write', changes };
}

export function asRequired(stage: Stage): Stage {
  return stage.type === 'write' ? { ...stage, required: true } : stage;
}

export function changesIn(stage: Stage): readonly Change[] {
  return 'changes' in stage ? stage.changes : [];
}
