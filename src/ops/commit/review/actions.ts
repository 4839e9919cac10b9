import { resolveField } from '../../fields';
import { groupBy, isAmong, POD, refKey, sameKind, WORKLOAD_KINDS } from '../../model';
import {
  changesOf,
  conflictsOf,
  mapChanges,
  type Change,
  type DeleteChange,
  type DeleteOptions,
  type FieldConflict,
  type Plan,
} from '../../plan';
import type { Attempt } from '../write';
import type { ContestedField, ReviewAction } from './reviewer';

/** The fields of each apply that others own, as its dry run found them. */
export type Conflicts = ReadonlyMap<Change, readonly FieldConflict[]>;

export function conflictsIn(attempts: readonly Attempt[]): Conflicts {
  const found = attempts.map(
    (attempt) =>
      [
        attempt.change,
        'error' in attempt ? conflictsOf(attempt.error.status?.details) : [],
      ] as const,
  );
  return new Map(found.filter(([, conflicts]) => conflicts.length > 0));
}

/** Takes these fields from these owners, and no other. */
export function taking(plan: Plan, conflicts: Conflicts): Plan {
  return mapChanges(plan, (change) =>
    conflicts.has(change) ? { ...change, taken: conflicts.get(change) } : change,
  );
}

export function contestedIn(conflicts: Conflicts, left: ReadonlySet<string>): ContestedField[] {
  return [...conflicts].flatMap(([{ ref }, all]) =>
    [...groupBy(all, ({ field }) => field)].map(([field, conflicts]) => {
      const key = JSON.stringify([refKey(ref), field, ...conflicts.map(({ owner }) => owner)]);
      return { key, ref, conflicts, isLeft: left.has(key) };
    }),
  );
}

export function leaving(plan: Plan, fields: readonly ContestedField[]): Plan {
  const byObject = groupBy(
    fields.filter(({ isLeft }) => isLeft),
    ({ ref }) => refKey(ref),
  );
  return mapChanges(plan, (change) => {
    const contested = byObject.get(refKey(change.ref))?.flatMap(({ conflicts }) => conflicts);
    if (contested && change.type === 'helmEffect')
      return { ...change, left: [...(change.left ?? []), ...contested] };
    if (!contested || change.type !== 'apply') return change;
    const paths = contested.map(({ field }) => {
      const written = resolveField(change.object, field);
      return (written.exact ? written : resolveField(change.before, field)).path;
    });
    return { ...change, ignored: [...(change.ignored ?? []), ...paths] };
  });
}

/** Going ahead, and for the deletion of workloads or of stuck pods, the other way to do that. */
export function proceedActions(plan: Plan): ReviewAction[] {
  const all = (holds: (change: DeleteChange) => unknown) =>
    plan.verb === 'delete' &&
    changesOf(plan).every((each) => each.type === 'delete' && holds(each));
  const variant = (suffix: string, how: Partial<DeleteOptions>): Plan => ({
    ...mapChanges(plan, (change) => ({ ...change, ...how })),
    title: `${plan.title} ${suffix}`,
  });
  const actions: ReviewAction[] = [{ type: 'proceed', plan }];
  if (
    all(
      ({ ref, propagationPolicy }) =>
        isAmong(ref, WORKLOAD_KINDS) && propagationPolicy !== 'Orphan',
    )
  )
    actions.push({
      type: 'keepPods',
      plan: variant('without its pods', { propagationPolicy: 'Orphan' }),
    });
  if (all(({ ref, before }) => sameKind(ref, POD) && before?.metadata.deletionTimestamp))
    actions.push({ type: 'atOnce', plan: variant('at once', { gracePeriodSeconds: 0 }) });
  return actions;
}
