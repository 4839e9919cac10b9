import type { Revision } from '../around';
import type { Difference, Steps } from '../fields';
import type { HelmJob, PendingRecord } from '../helm';
import type { FieldPath, KubeObject, Notice, Pod, Ref } from '../model';
import type { LastCheck } from './last-check';
import type { Rebase } from './rebase';
import type { FormerOwnership } from './undo';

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
  | RestoreChange
  | ReleaseChange
  | HelmEffect;

interface ChangeBase {
  readonly ref: Ref;
  /** The object when the plan was made, or null if there was none. */
  readonly before: KubeObject | null;
  /** What this does, in words, where the type of change does not say: `scale from 2 to 5`. */
  readonly summary?: string;
  /** For the review, and then for its outcome. */
  readonly notices?: readonly Notice[];
  /** What an earlier stage creates that this cannot be dry-run without: `Namespace shop`. */
  readonly needs?: string;
  /** It keeps a record of Kube Ops' own. It is journalled, and has an outcome only if it fails. */
  readonly isBookkeeping?: true;
}

export interface CreateChange extends ChangeBase {
  readonly type: 'create';
  readonly object: KubeObject;
}

export interface ReplaceChange extends ChangeBase {
  readonly type: 'replace';
  readonly object: KubeObject;
  readonly rebase?: Rebase;
}

export type PatchType = 'strategic' | 'merge' | 'json';

export interface PatchChange extends ChangeBase {
  readonly type: 'patch';
  readonly patchType: PatchType;
  readonly patch: unknown;
  readonly rebase?: Rebase;
  readonly fieldManager?: string;
  readonly subresource?: 'ephemeralcontainers' | 'resize' | 'scale' | 'status';
  /** It is a request to the tool that manages the object, which that does not revert. */
  readonly isForManager?: true;
  /** Refuse an unknown field, which the server would else drop with a warning. */
  readonly validate?: boolean;
}

export type PropagationPolicy = 'Background' | 'Foreground' | 'Orphan';

/** Deletes the object in `before`, and never a newer one of the same name. */
export interface DeleteChange extends ChangeBase {
  readonly type: 'delete';
  readonly propagationPolicy: PropagationPolicy;
  readonly gracePeriodSeconds?: number;
  readonly lastCheck?: LastCheck;
}

export interface ApplyChange extends ChangeBase {
  readonly type: 'apply';
  readonly object: KubeObject;
  readonly fieldManager: string;
  /** Take fields from other owners. Those of this extension's own edits are taken in any case. */
  readonly force: boolean;
  /** Take just these fields from just these owners. */
  readonly taken?: readonly FieldConflict[];
  /** Fields that keep their live value. */
  readonly ignored?: readonly FieldPath[];
  /** Fields whose null is sent. Each is given by its keys, and so in every item of a list. */
  readonly nullable?: readonly (readonly string[])[];
  /** Take over what client-side `kubectl apply` owns, and so remove what `object` leaves out of it. */
  readonly adopt?: boolean;
  /** Delete `before` first, as it cannot be changed in place. */
  readonly recreates?: true;
}

/** Removes the pod in `before` from its node, and lasts until it is gone. It cannot be undone. */
export interface EvictChange extends ChangeBase {
  readonly type: 'evict';
  readonly before: Pod;
  /** Delete the pod outright, whatever its disruption budget says. */
  readonly disableEviction: boolean;
  readonly gracePeriodSeconds?: number;
}

/** Sets the count through the `scale` subresource. Its result is the whole object all the same. */
export interface ScaleChange extends ChangeBase {
  readonly type: 'scale';
  readonly before: KubeObject;
  readonly replicas: number;
}

/** Restores a revision, and then gives its fields to whoever applies the workload. */
export interface RollbackChange extends ChangeBase {
  readonly type: 'rollback';
  readonly before: KubeObject;
  readonly revision: Pick<Revision, 'template' | 'annotations'>;
}

/** Puts back fields or a whole object, and then who owned them. */
export interface RestoreChange extends ChangeBase {
  readonly type: 'restore';
  /** The object as it will be. It is created if there is no `before`. */
  readonly object: KubeObject;
  /** The edits to take back, and the version that has their former values. */
  readonly reverts?: { readonly edits: readonly Difference[]; readonly to: KubeObject };
  /** Without it, the owners stay as they are. */
  readonly owners?: FormerOwnership;
  /** The UID that the object had before it was deleted. */
  readonly formerUid?: string;
  /** Delete `before`, and create `object` in its place. */
  readonly recreates?: true;
}

/**
 * One run of helm. Its objects stand for revisions, and hold none of their values. Its stage has an
 * effect for each object that helm touches, and helm may delete only what those say.
 */
export interface ReleaseChange extends ChangeBase {
  readonly type: 'release';
  /** Null once it is uninstalled. */
  readonly after: KubeObject | null;
  readonly job: HelmJob;
  /** The record that the run makes pending, and under which manager. */
  readonly record: PendingRecord;
  /** Its chart and values are those of the latest revision. A record does not show subcharts. */
  readonly hasSameSource?: boolean;
  /** Take every field from its other owners. */
  readonly force: boolean;
  /** What the next run is to delete, if no pod uses it by then. */
  readonly postponed: readonly Postponed[];
}

export type Postponed = Omit<Ref, 'cluster'> & { readonly uid?: string };

/** What helm does to one object, as its dry run showed. */
export interface HelmEffect extends ChangeBase, Pick<DeleteChange, 'lastCheck'> {
  readonly type: 'helmEffect';
  /** Null is deleted. */
  readonly after: KubeObject | null;
  /** The server's, in the dry run. */
  readonly warnings: readonly string[];
  /** As the chart gives it. */
  readonly rendered?: KubeObject;
  /** Set for a hook, with the version that the release has had so far. */
  readonly hook?: { readonly previous: KubeObject | null };
  /** A hook of this name deletes `before`. */
  readonly isReplaced?: boolean;
  /** `before` holds data, and is replaced all the same. */
  readonly losesData?: true;
  /** `before` holds data and stays, so the hook of its name is written over it. */
  readonly isSpared?: true;
  /** The fields of `after` that others own. A review takes them over, or leaves them as they are. */
  readonly conflicts?: readonly ConflictCause[];
  readonly taken?: readonly FieldConflict[];
  readonly left?: readonly FieldConflict[];
  /** For an undo: the change never got to this object, so helm's write is not sent. */
  readonly isLeftAlone?: true;
  /** For an undo: what to put back once helm has finished. */
  readonly restored?: readonly FormerValue[];
}

/** A value that someone had set, and that helm then wrote over. */
export interface FormerValue {
  readonly steps: Steps;
  readonly value: unknown;
}

/** A conflict as an error lists it. Only the server's own name the owner in words alone. */
export interface ConflictCause {
  readonly reason?: string;
  readonly field?: string;
  readonly message?: string;
  readonly found?: Omit<FieldConflict, 'field'>;
}

export interface FieldConflict {
  /** As the server spells it: `.spec.replicas`. */
  readonly field: string;
  readonly owner: string;
  /** The owner wrote it by a patch, an edit or a scale, and not by server-side apply. */
  readonly byUpdate: boolean;
  /** What the owner has set in the place of `field`, if that is another field. */
  readonly displaced?: string;
}
