import type { KubeObject, Ref } from '../model';

export interface ChangeBase {
  readonly ref: Ref;
  /** The object when the plan was made, or null if there was none. */
  readonly before: KubeObject | null;
  /** What this does, in words, where the type of change does not say: `scale from 2 to 5`. */
  readonly summary?: string;
  readonly warnings?: readonly string[];
  /** What an earlier stage creates that this cannot be dry-run without: `Namespace shop`. */
  readonly needs?: string;
}
