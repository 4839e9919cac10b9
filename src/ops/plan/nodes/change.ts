import type { Pod } from '../../model';
import type { ChangeBase } from '../change-base';

/** Removes the pod in `before` from its node, and lasts until it is gone. It cannot be undone. */
export interface EvictChange extends ChangeBase {
  readonly type: 'evict';
  readonly before: Pod;
  /** Delete the pod outright, whatever its disruption budget says. */
  readonly disableEviction: boolean;
  readonly gracePeriodSeconds?: number;
}
