import type { Cluster } from '../cluster';
import {
  listSome,
  messagesOf,
  OpsError,
  type KubeObject,
  type Notice,
  type Outcome,
  type Ref,
} from '../model';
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
  /** For the person who reviews it. Those of single changes are on the changes. */
  readonly notices?: readonly Notice[];
  /** Dry-run every change before the first write. */
  readonly validate?: boolean;
  /** By `refKey`: the seconds that an object has to get ready, in place of the commit's own. */
  readonly timeouts?: ReadonlyMap<string, number>;
  readonly pruning?: Pruning;
  /** Makes the plan anew, where its changes cannot be tried over newer versions of their objects. */
  readonly again?: (signal: AbortSignal) => Promise<Plan>;
}

/** An object that has left its source, or whose creation is being undone. */
export interface Orphan {
  readonly ref: Ref;
  readonly object: KubeObject;
  /** `unchosen` would go if it were chosen. */
  readonly fate: 'pruned' | 'unchosen' | 'kept';
  /** Of one that stays. It completes "It stays, as …". */
  readonly reason?: string;
  /** It was chosen, and goes only once the pods that use it have gone. */
  readonly isInUse?: boolean;
  /** It has not left its source, but is in the way of a hook. That hook's change says what becomes of it. */
  readonly isReplaced?: true;
}

export interface Pruning {
  readonly orphans: readonly Orphan[];
  /** The plan that prunes just these, as far as they may be. */
  readonly choosing: (chosen: readonly Orphan[], signal: AbortSignal) => Promise<Plan>;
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
  readonly settle?: (
    outcomes: readonly Outcome[],
    signal: AbortSignal,
    soFar: readonly Outcome[],
  ) => Promise<void>;
}

export function changesOf(plan: Plan): Change[] {
  return plan.stages.flatMap(({ changes }) => changes);
}

export function mapChanges(plan: Plan, revise: (change: Change) => Change): Plan {
  const stages = plan.stages.map((stage) => ({ ...stage, changes: stage.changes.map(revise) }));
  return { ...plan, stages };
}

/** The notices also reach each plan that a review makes of this one. */
export function withPlanNotices(plan: Plan, notices: readonly Notice[]): Plan {
  const { pruning, again } = plan;
  const noting = async (made: Promise<Plan>) => withPlanNotices(await made, notices);
  return {
    ...plan,
    notices: [...notices, ...(plan.notices ?? [])],
    pruning: pruning && {
      ...pruning,
      choosing: (...choice) => noting(pruning.choosing(...choice)),
    },
    again: again && ((signal) => noting(again(signal))),
  };
}

/** The notices go with the first change, so that a caller finds them among the outcomes. */
export function withNoticesFirst(plan: Plan, notices: readonly Notice[]): Plan {
  const [first] = changesOf(plan);
  if (!first) return { ...plan, notices: [...(plan.notices ?? []), ...notices] };
  return mapChanges(plan, (change) =>
    change === first ? { ...change, notices: [...(change.notices ?? []), ...notices] } : change,
  );
}

export function noticesOf(plan: Plan): Notice[] {
  return [plan, ...changesOf(plan)].flatMap(({ notices = [] }) => notices);
}

export function blockersOf(plan: Plan): Notice[] {
  return noticesOf(plan).filter(({ blocks }) => blocks);
}

export function unlessBlocked(plan: Plan): Plan {
  const reasons = listSome(messagesOf(blockersOf(plan)));
  if (!reasons) return plan;
  throw new OpsError('Blocked', `${plan.title}: nothing was changed, because of ${reasons}.`, {
    cluster: plan.cluster.alias,
  });
}

export interface Deletion {
  readonly ref: Ref;
  readonly object: KubeObject;
  /** A hook of the same name takes its place. */
  readonly isReplaced: boolean;
}

/** The objects that a plan deletes, whoever carries it out. */
export function deletedBy(plan: Plan): Deletion[] {
  return changesOf(plan).flatMap((change) => {
    const { ref, before: object } = change;
    const isReplaced = change.type === 'helmEffect' && change.isReplaced === true;
    return object && (isDeletion(change) || isReplaced) ? { ref, object, isReplaced } : [];
  });
}

export function isDeletion(change: Change): boolean {
  return change.type === 'delete' || (change.type === 'helmEffect' && !change.after);
}
