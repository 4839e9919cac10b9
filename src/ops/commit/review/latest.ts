import { isDeepStrictEqual } from 'node:util';
import { getObjects } from '../../cluster';
import { differences, isStatus } from '../../fields';
import { describeRef, refKey, type KubeObject, type Notice } from '../../model';
import {
  changesOf,
  ifReadable,
  mapChanges,
  type ApplyChange,
  type Change,
  type Plan,
} from '../../plan';
import { beforeOf } from '../outcomes';
import type { Attempt } from '../write';

/**
 * Others may have written while a person read the plan. These writes carry no resource version and
 * would not notice, so the journal would take their work for ours, and an undo would remove it.
 */
export async function withLatestVersions(plan: Plan, signal: AbortSignal): Promise<Plan> {
  const blind = changesOf(plan).filter(
    (change) =>
      change.type === 'apply' ||
      (change.before &&
        ['patch', 'scale', 'delete'].includes(change.type) &&
        !('rebase' in change)),
  );
  const objects = await getObjects(
    plan.cluster,
    blind.map(({ ref }) => ref),
    signal,
  );
  const latest = new Map(blind.map((change, index) => [change, objects[index]]));
  return mapChanges(plan, (change): Change => {
    const before = latest.get(change);
    if (before === undefined) return change;
    if (isAboutName(change)) return { ...change, before };
    if (!before || (change.type === 'delete' && isRecreated(change.before, before))) return change;
    return { ...change, before, ...(isRecreated(change.before, before) && { summary: undefined }) };
  });
}

/** An apply is about a name, unless it deletes. The other changes are about one object. */
function isAboutName(change: Change): change is ApplyChange & { recreates?: undefined } {
  return change.type === 'apply' && !change.recreates;
}

function isRecreated(was: KubeObject | null, is: KubeObject | null): boolean {
  return was !== null && is !== null && was.metadata.uid !== is.metadata.uid;
}

/** One notice for each object of `accepted` that `latest` would write, and that is another by now. */
export function recreatedIn(accepted: Plan, latest: Plan): Notice[] {
  const reviewed = changesOf(accepted);
  return changesOf(latest).flatMap((change, index) => {
    const { ref, before } = change;
    if (isAboutName(change) || !isRecreated(reviewed[index]?.before ?? null, before)) return [];
    const message = `${describeRef(ref)} was deleted and created again meanwhile. This preview is for the new object.`;
    return { code: 'Overtaken', ref, message };
  });
}

/** The `refKey`s of the objects that helm's dry run found otherwise than they are now. */
export async function movedUnderHelm(plan: Plan, signal: AbortSignal): Promise<Set<string>> {
  const effects = changesOf(plan).filter(({ type, ref }) => type === 'helmEffect' && ref.name);
  const refs = effects.map(({ ref }) => ref);
  const lives = (await ifReadable(getObjects(plan.cluster, refs, signal))) ?? [];
  const moved = effects.filter(({ before }, index) => {
    const live = lives[index];
    return live !== undefined && (isRecreated(before, live) || !isSameContent(before, live));
  });
  return new Set(moved.map(({ ref }) => refKey(ref)));
}

function changesBetween(from: KubeObject | null, to: KubeObject | null) {
  return from && to
    ? differences(from, to).filter((each) => !isStatus(each))
    : from === to
      ? []
      : [to];
}

export function isSameContent(a: KubeObject | null, b: KubeObject | null): boolean {
  return changesBetween(a, b).length === 0;
}

/** Whether two dry runs change the same fields, from the same values to the same values. */
export function isSameEffect(a: Attempt, b: Attempt): boolean {
  const effectOf = (attempt: Attempt) =>
    'error' in attempt
      ? attempt.error.code
      : [attempt.result.action, changesBetween(beforeOf(attempt), attempt.result.object)];
  return isDeepStrictEqual(effectOf(a), effectOf(b));
}
