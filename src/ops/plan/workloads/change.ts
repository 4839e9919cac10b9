import type { KubeObject } from '../../model';
import type { ChangeBase } from '../change-base';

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
  /** The JSON patch for one version of the workload. It throws if that is no longer the one planned for. */
  readonly patchFor: (live: KubeObject) => unknown;
}
