import type { Notice } from './notice';
import type { KubeObject } from './object';
import type { Ref } from './ref';

export type Action =
  | 'created'
  | 'configured'
  | 'unchanged'
  | 'deleted'
  | 'absent'
  | 'skipped'
  | 'failed'
  /** The request went out and its answer was lost. */
  | 'unknown';

/** What happened to one object. Secret values in it are masked. */
export interface Outcome {
  readonly action: Action;
  readonly ref: Ref;
  /** The object as the server returned it. */
  readonly object: KubeObject | null;
  /** Dry runs only: the object as it is now, or null when there is none. */
  readonly before?: KubeObject | null;
  /** It was deleted and created again. The action is `configured`. */
  readonly recreated?: true;
  readonly notices: readonly Notice[];
  /** The messages of the notices. */
  readonly warnings: readonly string[];
  /** Shared by all outcomes of one commit. A dry run has none. */
  readonly changeId?: string;
  /** Why the action is `failed`, `unknown` or `skipped`. */
  readonly error?: OutcomeError;
}

export interface OutcomeError {
  readonly code: string;
  readonly message: string;
  /** A field is immutable, and an apply with `recreate` would get past that. */
  readonly canRecreate?: true;
  /** The fields that the server objected to, where it named them. */
  readonly causes?: readonly { field?: string; reason?: string; message?: string }[];
}
