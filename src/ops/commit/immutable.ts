import { describeImmutable, describeRefOn, OpsError, refKey, throwIfAborted } from '../model';
import { canRecreate, changesOf, recreating, type Plan } from '../plan';
import { refusedAsImmutable } from './refusals';
import { dryRunChanges } from './run';

/** The plan that deletes and creates again each object whose apply the server refuses for an immutable field. */
export async function withRecreations(plan: Plan, signal: AbortSignal): Promise<Plan> {
  // A conflict over a field would hide that the field is immutable.
  const forced = changesOf(plan).flatMap((change) =>
    change.type === 'apply' && change.before ? { ...change, force: true } : [],
  );
  const attempts = await dryRunChanges(plan.cluster, forced, { signal });
  throwIfAborted(signal);
  const immutable = new Map<string, readonly string[]>();
  for (const attempt of attempts) {
    const { ref, before } = attempt.change;
    const fields = refusedAsImmutable(attempt);
    if (!before || fields.length === 0) continue;
    if (!canRecreate(before)) {
      throw new OpsError(
        'Blocked',
        `Nothing was changed. ${describeRefOn(ref)} holds data, so it is not recreated, and ${describeImmutable(fields)}.`,
        {
          cluster: ref.cluster,
          ref,
          hint: 'Give the new object another name, or delete this one yourself.',
        },
      );
    }
    immutable.set(refKey(ref), fields);
  }
  return recreating(plan, immutable);
}
