import type { KubeObject } from '../../model';
import type { ChangeBase } from '../change-base';

export interface ApplyChange extends ChangeBase {
  readonly type: 'apply';
  readonly object: KubeObject;
  readonly fieldManager: string;
  readonly force: boolean;
}
