import type { Cluster } from '../cluster';
import {
  groupBy,
  listSome,
  messagesOf,
  OpsError,
  refKey,
  type KubeObject,
  type Notice,
  type Ref,
} from '../model';
import type { ApplicationInputs } from './application';
import type { Change } from './change';
import type { ReleaseInputs } from './releases';
import { changesIn, type Stage } from './stage';

/** What a verb would do, as data. Making one only reads the cluster. */
export interface Plan {
  readonly cluster: Cluster;
  /** The command's name: `scale`. */
  readonly verb: string;
  /** An imperative phrase: `Scale Deployment shop/web to 5`. */
  readonly title: string;
  /** They run one after another. */
  readonly stages: readonly Stage[];
  /** For the person who reviews it. Those of single changes are on the changes. */
  readonly notices?: readonly Notice[];
  /** Dry-run every change before the first write. */
  readonly validate?: boolean;
  /** By `refKey`: the seconds that an object has to get ready, in place of the commit's own. */
  readonly timeouts?: ReadonlyMap<string, number>;
  /** Set if the plan prunes, even when nothing has left its source. */
  readonly orphans?: readonly Orphan[];
  /** It only deletes what this other plan created for a while. Whoever accepted that is not asked again. */
  readonly concludes?: Plan;
  /** For `replan`. Its `notices` were added afterwards, and go on each plan that is made from this one. */
  readonly madeFrom?: { readonly inputs: PlanInputs; readonly notices?: readonly Notice[] };
}

export type PlanInputs = ApplicationInputs | ReleaseInputs;

/** An object that has left its source, or whose creation is being undone. */
export interface Orphan {
  readonly ref: Ref;
  readonly object: KubeObject;
  /** `unchosen` would go if it were chosen. */
  readonly fate: 'pruned' | 'unchosen' | 'kept';
  /** Of one that stays. It completes "It is kept, because …". */
  readonly reason?: string;
  /** It was chosen, and goes only once the pods that use it have gone. */
  readonly isInUse?: boolean;
  /** It has not left its source, but is in the way of a hook. That hook's change says what becomes of it. */
  readonly isReplaced?: true;
}

export function changesOf(plan: Plan): Change[] {
  return plan.stages.flatMap(changesIn);
}

export function mapChanges(plan: Plan, revise: (change: Change) => Change): Plan {
  const stages = plan.stages.map((stage) =>
    'changes' in stage ? { ...stage, changes: stage.changes.map(revise) } : stage,
  );
  return { ...plan, stages };
}

/** The notices also reach each plan that a review makes of this one. */
export function withPlanNotices(plan: Plan, notices: readonly Notice[]): Plan {
  const { madeFrom } = plan;
  return {
    ...plan,
    notices: [...notices, ...(plan.notices ?? [])],
    madeFrom: madeFrom && { ...madeFrom, notices: [...notices, ...(madeFrom.notices ?? [])] },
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

/** Gives each notice to the change of its object, or else to the first that a caller gets to see. */
export function sortNotices(
  changes: readonly Change[],
  notices: readonly Notice[],
): (change: Change) => readonly Notice[] {
  const shown = changes.filter(({ isBookkeeping }) => !isBookkeeping);
  const byObject = new Map(shown.map((change) => [refKey(change.ref), change]));
  const sorted = groupBy(notices, ({ ref }) => (ref && byObject.get(refKey(ref))) ?? shown[0]);
  return (change) => sorted.get(change) ?? [];
}

/** So that they come back with the outcomes. */
export function withChangeNotices(plan: Plan, notices: readonly Notice[]): Plan {
  if (notices.length === 0) return plan;
  const noticesFor = sortNotices(changesOf(plan), notices);
  return mapChanges(plan, (change) => ({
    ...change,
    notices: [...(change.notices ?? []), ...noticesFor(change)],
  }));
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
  /** A hook or a new object of the same name takes its place. */
  readonly isReplaced: boolean;
}

/** The objects that a plan deletes, whoever carries it out. */
export function deletedBy(plan: Plan): Deletion[] {
  return changesOf(plan).flatMap((change) => {
    const { ref, before: object } = change;
    const isReplaced =
      change.type === 'helmEffect' ? change.isReplaced === true : 'recreates' in change;
    return object && (isDeletion(change) || isReplaced) ? { ref, object, isReplaced } : [];
  });
}

export function isDeletion(change: Change): boolean {
  return change.type === 'delete' || (change.type === 'helmEffect' && !change.after);
}
