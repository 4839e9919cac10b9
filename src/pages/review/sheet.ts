// From a review to what its page says.
import type { Conflict, Sheet } from '../../../webview/review/protocol';
import { labelOfAction, namesToType } from '../../editor/review/wording';
import {
  changesOf,
  deletedBy,
  describeField,
  describeRef,
  holdsData,
  isRecreation,
  isSecret,
  listSome,
  quoteValue,
  refKey,
  resolveField,
  valueAt,
  type ContestedField,
  type KubeObject,
  type Plan,
  type Review,
  type ReviewAction,
} from '../../ops';
import type { ReviewedObject } from './objects';
import { warningsOf } from './warnings';

/** The actions that end the review with a write. */
export function writingActions({ actions }: Review): ReviewAction[] {
  return actions.filter(({ type }) => type !== 'leave' && type !== 'choose');
}

/** `taken` has the keys of the contested fields that the person has chosen to overwrite. */
export function sheetOf(
  review: Review,
  objects: readonly ReviewedObject[],
  taken: ReadonlySet<string>,
): Sheet {
  const { plan, isProtected, asking, notices, contested = [] } = review;
  const namespaces = [...new Set(changesOf(plan).flatMap(({ ref }) => ref.namespace ?? []))];
  const cannotStart = notices.some(({ code }) => code === 'PodsCannotStart');
  const versions = new Map(changesOf(plan).map((change) => [refKey(change.ref), change]));
  return {
    title: plan.title,
    namespaces:
      namespaces.length > 0
        ? `namespace${namespaces.length > 1 ? 's' : ''} ${listSome(namespaces, 4)}`
        : undefined,
    cluster: plan.cluster.alias,
    server: plan.cluster.connection.server,
    isProtected,
    warnings: warningsOf(review),
    conflicts: contested.map((field) => {
      const change = versions.get(refKey(field.ref));
      const wanted =
        change?.type === 'apply'
          ? change.object
          : change?.type === 'helmEffect'
            ? change.after
            : null;
      return conflictOf(field, taken, [change?.before, wanted]);
    }),
    rows: objects.map(({ row }) => row),
    names: namesToType(review).map(({ kind, name }) => ({ kind, name })),
    buttons: writingActions(review).map(
      (action) => `${labelOfAction(action, review)}${cannotStart ? ' Anyway' : ''}`,
    ),
    stance: cannotStart
      ? 'discouraged'
      : isProtected || asking?.isFromAgent || isDestructive(plan)
        ? 'deliberate'
        : 'default',
  };
}

function isDestructive(plan: Plan): boolean {
  return (
    changesOf(plan).some(isRecreation) || deletedBy(plan).some(({ object }) => holdsData(object))
  );
}

function conflictOf(
  { key, ref, conflicts, isLeft }: ContestedField,
  taken: ReadonlySet<string>,
  versions: readonly [live?: KubeObject | null, wanted?: KubeObject | null],
): Conflict {
  const [{ field, displaced }] = conflicts;
  const [live, wanted] = versions.map((version) => {
    const { path, exact } = resolveField(version, field);
    return exact && !isSecret(ref) ? quoteValue(valueAt(version, path)) : undefined;
  });
  const [owned] = versions;
  const { path, exact } = resolveField(owned, field);
  return {
    key,
    object: describeRef(ref),
    field: owned && exact ? describeField(owned, path) : field.replace(/^\./, ''),
    owners: listSome(
      conflicts.map(({ owner }) => owner),
      3,
    ),
    live,
    wanted,
    displaced,
    choice: isLeft ? 'leave' : taken.has(key) ? 'take' : undefined,
  };
}
