import type { FieldPath, KubeObject } from '../../model';
import type { ChangeBase } from '../change-base';

export interface ApplyChange extends ChangeBase {
  readonly type: 'apply';
  readonly object: KubeObject;
  readonly fieldManager: string;
  /** Take fields from other owners. Those of this extension's own edits are taken in any case. */
  readonly force: boolean;
  /** Fields that keep their live value. */
  readonly ignored?: readonly FieldPath[];
  /** Take over what client-side `kubectl apply` owns, and so remove what `object` leaves out of it. */
  readonly adopt?: boolean;
}
