import { getObject, type Cluster } from '../../cluster';
import { parseManifests, type ResolvedManifest } from '../../manifest';
import {
  describeRef,
  describeSet,
  listSome,
  MARK_PATHS,
  messagesOf,
  NAMESPACE,
  OpsError,
  refKey,
  stringifyJson,
  withMarks,
  type ApplySet,
  type KubeObject,
  type Ref,
} from '../../model';
import { planApply, stagesFor, type ApplyOptions } from '../apply';
import type { Change } from '../change';
import { ifReadable } from '../optional';
import { changesOf, mapChanges, type Plan } from '../plan';
import { changesIn, asRequired } from '../stage';
import { membersOfOthers } from './other-sets';
import { applySetId, parentRef, readParent, scopeOf, turnAfter, type Turn } from './parent';
import { withPruning, type PruneOptions } from './prune';

interface MemberOptions extends Omit<ApplyOptions, 'fieldManager'> {
  /** Take objects from other sets. By default, as `forceConflicts`. */
  readonly takeOver?: boolean;
}

/** The `result` of the `Conflict` with which objects of another set are refused. */
export interface SetRefusal {
  readonly inOtherSets: readonly Ref[];
}

/**
 * Applies some of an application's objects, and never prunes. The parent records them before the
 * first is written, so that none is forgotten wherever this is cut off.
 */
export async function planMembers(
  cluster: Cluster,
  set: ApplySet,
  manifests: readonly ResolvedManifest[],
  options: MemberOptions,
  signal: AbortSignal,
): Promise<Plan> {
  const parent = await readParent(cluster, set, signal);
  return planJoining(cluster, { set, parent }, manifests, options, signal);
}

async function planJoining(
  cluster: Cluster,
  { set, parent, turn }: { set: ApplySet; parent: KubeObject | null; turn?: Turn },
  manifests: readonly ResolvedManifest[],
  options: MemberOptions,
  signal: AbortSignal,
): Promise<Plan> {
  const refs = manifests.map(({ ref }) => ref);
  const names = new Set(refs.map(refKey));
  refuseParent(parentRef(cluster, set), names);
  const home = { cluster: cluster.alias, ...NAMESPACE, name: set.namespace };
  const lacksNamespace = !parent && (await ifReadable(getObject(cluster, home, signal))) === null;
  // An empty source must be refused as such, and not pass for a source of one namespace.
  const added = lacksNamespace && refs.length > 0 && !names.has(refKey(home)) ? bare(home) : [];
  const applying = { ...options, fieldManager: undefined };
  const plain = await planApply(cluster, [...added, ...manifests], applying, signal);
  const id = applySetId(set);
  const plan = mapChanges(plain, (change) =>
    names.has(refKey(change.ref)) ? joining(change, set, id) : change,
  );

  const taken = await membersOfOthers(cluster, set, changesOf(plan), signal);
  if (taken.length > 0 && !(options.takeOver ?? options.forceConflicts)) {
    const result: SetRefusal = { inOtherSets: taken.flatMap(({ ref }) => ref ?? []) };
    throw new OpsError('Conflict', `Nothing was changed: ${listSome(messagesOf(taken), 3)}.`, {
      cluster: cluster.alias,
      hint: `Set "forceConflicts" to move the objects to ${describeSet(set)}.`,
      result,
    });
  }
  const moves = taken.map((each) => ({
    ...each,
    message: `${each.message}, and will be removed from it.`,
  }));
  const isFirst = ({ ref }: Change) => lacksNamespace && refKey(ref) === refKey(home);
  const only = (keep: (change: Change) => boolean) =>
    stagesFor(plan.stages.map((stage) => changesIn(stage).filter(keep)));
  return {
    ...plan,
    notices: [...(plan.notices ?? []), ...moves],
    stages: [
      ...only(isFirst).map(asRequired),
      { type: 'recordScope', record: { set, turn, scope: scopeOf(refs), isAdded: true } },
      ...only((change) => !isFirst(change)),
    ],
  };
}

export interface ApplicationOptions extends MemberOptions, PruneOptions {
  readonly prune?: boolean;
}

/** Applies an application. `manifests` must be all that its source gives. */
export async function planApplication(
  cluster: Cluster,
  set: ApplySet,
  manifests: readonly ResolvedManifest[],
  options: ApplicationOptions,
  signal: AbortSignal,
): Promise<Plan> {
  const parent = await readParent(cluster, set, signal);
  const turn = options.prune ? turnAfter(parent) : undefined;
  const members = await planJoining(cluster, { set, parent, turn }, manifests, options, signal);
  const plan = { ...members, verb: 'applyApplication', title: `Apply ${describeSet(set)}` };
  return turn ? withPruning({ type: 'application', plan, set, turn, options }, signal) : plan;
}

function joining(change: Change, set: ApplySet, id: string): Change {
  if (change.type !== 'apply') return change;
  const isMark = (path: readonly unknown[]) =>
    MARK_PATHS.some((mark) => mark.join('\n') === path.join('\n'));
  return {
    ...change,
    object: withMarks(change.object, set, id),
    ignored: change.ignored?.filter((path) => !isMark(path)),
  };
}

/** A namespace that is made only to hold the application is no member, and so is never pruned. */
function bare(ref: Ref): ResolvedManifest[] {
  const object = { ...NAMESPACE, metadata: { name: ref.name } };
  const { manifests } = parseManifests(stringifyJson(object));
  return manifests.map((manifest) => ({ ref, object, manifest }));
}

function refuseParent(parent: Ref, names: ReadonlySet<string>): void {
  if (!names.has(refKey(parent))) return;
  throw new OpsError(
    'InvalidManifest',
    `The source contains ${describeRef(parent)}, in which Kube Ops records the application's objects.`,
    { hint: 'Remove it from the source.' },
  );
}
