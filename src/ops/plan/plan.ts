import type { Cluster } from '../cluster';
import type { Outcome, Ref } from '../model';
import type { Change } from './change';

/** What a verb would do. Making one only reads the cluster. */
export interface Plan {
  readonly cluster: Cluster;
  /** The command's name: `scale`. */
  readonly verb: string;
  /** An imperative phrase: `Scale Deployment shop/web to 5`. */
  readonly title: string;
  /** They run one after another. The changes of one stage run concurrently. */
  readonly stages: readonly Stage[];
  /** For the person who confirms it. */
  readonly warnings?: readonly string[];
  /** If there is any, nothing is written. */
  readonly blockers?: readonly Blocker[];
  /** Dry-run every change before the first write. */
  readonly validate?: boolean;
}

export interface Stage {
  readonly changes: readonly Change[];
  /** If one of these changes fails, the later stages are skipped. */
  readonly required?: boolean;
  /** For changes that mostly wait, and so need not share the usual bound. */
  readonly concurrency?: number;
  /** Reads the cluster again just before the stage, and gives the changes to make instead. */
  readonly revise?: (signal: AbortSignal) => Promise<readonly Change[]>;
  /** Waits, after the stage, for what the next one relies on. Dry runs leave it out. */
  readonly settle?: (outcomes: readonly Outcome[], signal: AbortSignal) => Promise<void>;
}

export interface Blocker {
  readonly ref: Ref;
  readonly reason: string;
}

export function changesOf(plan: Plan): Change[] {
  return plan.stages.flatMap(({ changes }) => changes);
}
