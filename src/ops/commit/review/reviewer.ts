import type { Cluster } from '../../cluster';
import type { Notice, Outcome, Ref } from '../../model';
import type { FieldConflict, Orphan, Plan } from '../../plan';

/** How a command wants a person to be asked. A protected cluster asks in any case, over a diff. */
export interface ReviewPrompt {
  /** With `notice` there is a dialog only if there is a notice to read. */
  readonly by: 'diff' | 'dialog' | 'notice';
  /** The label of the button that goes ahead. */
  readonly action: string;
  /**
   * The person did not start the write, and may be typing elsewhere. They are asked even when the
   * diff is empty, as such a write can still change who owns the fields.
   */
  readonly isFromAgent?: true;
  /** The name of a Namespace or a CRD that is deleted must be typed. */
  readonly typeNames?: true;
  /** Told the notices that were put to the person. */
  readonly onShown?: (notices: readonly Notice[]) => void;
  /** Told what the server says to the plan as it stands. */
  readonly onPreview?: (outcomes: readonly Outcome[]) => Promise<void>;
}

/** One answer to a review, and the plan that it leads to. */
export type ReviewAction = { readonly plan: Plan } & (
  | { readonly type: 'proceed' | 'keepPods' | 'atOnce' }
  /** Preview again, with just these orphans deleted. */
  | { readonly type: 'choose'; readonly chosen?: readonly Orphan[] }
  /** Preview again, with the contested fields of these keys left to their owners. */
  | { readonly type: 'leave'; readonly left: ReadonlySet<string> }
  /** Go ahead, and take over the contested fields that are not left. */
  | { readonly type: 'take' }
);

/** A field that the plan would write, and that others own. */
export interface ContestedField {
  /** It stays the same from one preview to the next, for as long as the owners do. */
  readonly key: string;
  readonly ref: Ref;
  readonly conflicts: readonly [FieldConflict, ...FieldConflict[]];
  readonly isLeft: boolean;
}

/** All that a person needs in order to decide on a plan. */
export interface Review {
  readonly plan: Plan;
  readonly isProtected: boolean;
  readonly asking?: ReviewPrompt;
  readonly notices: readonly Notice[];
  /** The dry run, in the order of the changes. A dialog has none. */
  readonly outcomes?: readonly Outcome[];
  readonly contested?: readonly ContestedField[];
  readonly actions: readonly ReviewAction[];
}

/** Access to a pod, through which anything could be changed. */
export type Access =
  'exec' | 'copy' | 'debugger' | 'files' | 'localProgram' | 'portForward' | 'sync';

/** Whoever answers for a write. Each method rejects with `Cancelled` for a no. */
export interface PlanReviewer {
  /** Runs the reads that a review needs, where they can be seen and cancelled. */
  prepare<T>(plan: Plan, read: (signal: AbortSignal) => Promise<T>): Promise<T>;
  choose(review: Review, signal: AbortSignal): Promise<ReviewAction>;
}

export interface Reviewer extends PlanReviewer {
  /** `action` is an imperative phrase, about a pod on a protected cluster. */
  allow(cluster: Cluster, action: string, signal: AbortSignal): Promise<void>;
}
