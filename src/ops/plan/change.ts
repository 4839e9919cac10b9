import type { KubeObject } from '../model';
import type { ApplyChange } from './apply';
import type { ChangeBase } from './change-base';
import type { EvictChange } from './nodes/change';
import type { RestoreChange } from './undo/change';
import type { RollbackChange, ScaleChange } from './workloads/change';

/** One write, as data. `commit/execute.ts` has the executor of each type. */
export type Change =
  | ApplyChange
  | CreateChange
  | ReplaceChange
  | PatchChange
  | DeleteChange
  | EvictChange
  | ScaleChange
  | RollbackChange
  | RestoreChange;

export interface CreateChange extends ChangeBase {
  readonly type: 'create';
  readonly object: KubeObject;
}

/** A write that carries a resource version, and can be made again from a newer one. */
interface Rebasable<Body> {
  /** Called when someone else wrote in between. It throws if the two writes really clash. */
  readonly rebase?: (live: KubeObject) => Body;
}

export interface ReplaceChange extends ChangeBase, Rebasable<KubeObject> {
  readonly type: 'replace';
  readonly object: KubeObject;
}

export type PatchType = 'strategic' | 'merge' | 'json';

export interface PatchChange extends ChangeBase, Rebasable<unknown> {
  readonly type: 'patch';
  readonly patchType: PatchType;
  readonly patch: unknown;
  readonly fieldManager?: string;
  /** One that answers with the whole object. `scale` does not, and has its own type of change. */
  readonly subresource?: 'ephemeralcontainers' | 'resize' | 'status';
}

export type PropagationPolicy = 'Background' | 'Foreground' | 'Orphan';

/** Deletes the object in `before`, and never a newer one of the same name. */
export interface DeleteChange extends ChangeBase {
  readonly type: 'delete';
  readonly propagationPolicy: PropagationPolicy;
  readonly gracePeriodSeconds?: number;
}
