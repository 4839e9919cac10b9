import type { OpsError, Outcome, Ref, Review, ReviewAction } from '../../ops';
import type { HealthMark } from '../../../webview/shared/protocol';
import type { Actions } from '../ui/notify';

/** How a change is doing, once it has been written. */
export interface RolloutStatus {
  readonly phase: 'watching' | 'ended';
  readonly state: HealthMark['state'];
  readonly text: string;
  readonly evidence?: readonly string[];
  readonly actions: Actions;
}

/** One page, from the first preview of a change to the end of its rollout. `src/pages/review` draws it. */
export interface ReviewPage {
  /** Aborts with `Cancelled` when the person closes it. */
  readonly closed: AbortSignal;
  readonly isVisible: boolean;
  choose(review: Review, signal: AbortSignal): Promise<ReviewAction>;
  showApplying(text: string): void;
  showWritten(outcomes: readonly Outcome[], error?: OpsError): void;
  showRollout(status: RolloutStatus): void;
  showHealth(ref: Ref, health: HealthMark): void;
  close(): void;
}

export type OpenReviewPage = (first: Review) => Promise<ReviewPage>;
