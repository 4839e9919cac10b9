import type { Notice } from '../../model';
import type { Plan } from '../plan';

/** Knows one thing that is worth saying before a write, whatever the verb. */
export interface Adviser {
  /** It only helps a person to decide. A dry run has it too, but a plain write does not pay for it. */
  readonly isForReview: boolean;
  readonly notices: (plan: Plan, signal: AbortSignal) => Notice[] | Promise<Notice[]>;
}
