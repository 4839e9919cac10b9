import type { KubeObject, ManagedFieldsEntry } from '../../model';
import type { ChangeBase } from '../change-base';

/** Marks what an undo wrote, for the moment until its fields go back to their former owners. */
export const UNDO_MANAGER = 'kubeops-undo';

/** Puts back fields or a whole object, and then who owned them. */
export interface RestoreChange extends ChangeBase {
  readonly type: 'restore';
  /** The object as it will be. It is created if there is no `before`. */
  readonly object: KubeObject;
  /** The JSON patch for one version of the object. It throws if the fields have changed since. */
  readonly patchFor: (live: KubeObject) => unknown;
  /** The managed fields that the restored object should have. */
  readonly ownersFor: (restored: KubeObject) => ManagedFieldsEntry[];
  /** The UID that the object had before it was deleted. */
  readonly formerUid?: string;
}
