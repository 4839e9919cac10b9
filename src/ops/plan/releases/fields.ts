// The fields that others have set in a release's objects.
import { differences, isStatus, ownersOf, pathIn, resolveField } from '../../fields';
import { isSecret, valueAt, withValueAt, type KubeObject } from '../../model';
import type { FieldConflict, FormerValue } from '../change';

/** Helm's field manager has the name of its program. It is whoever set helm's own mark. */
export function helmManagersOf(object: KubeObject): string[] {
  return ownersOf(object, ['f:metadata', 'f:annotations', 'f:meta.helm.sh/release-name']);
}

/** What no revision holds, and so no rollback would put back. None of it comes from the release's values. */
export function formerValuesIn(before: KubeObject, after: KubeObject): FormerValue[] {
  if (isSecret(before) || before.metadata.uid !== after.metadata.uid) return [];
  const helm = helmManagersOf(after);
  const isHelms = (object: KubeObject, steps: FormerValue['steps']) =>
    ownersOf(object, steps).some((owner) => helm.includes(owner));
  return differences(before, after)
    .filter((edit) => !isStatus(edit) && edit.from !== undefined)
    .filter(({ steps }) => !isHelms(before, steps) && isHelms(after, steps))
    .map(({ steps, from }) => ({ steps, value: from }));
}

export function withFormerValues(object: KubeObject, values: readonly FormerValue[]): KubeObject {
  return values.reduce((result, { steps, value }) => {
    const path = pathIn(result, steps);
    // A rollback may have removed the field itself.
    const key = steps.length - path.length === 1 && /^f:(.*)/s.exec(steps.at(-1) ?? '')?.[1];
    if (path.length < steps.length && !key) return result;
    return withValueAt(result, key ? [...path, key] : path, value) as KubeObject;
  }, object);
}

/** `object` with the live value in each of these fields, which then conflicts with nobody's. */
export function withFieldsLeft(
  object: KubeObject,
  live: KubeObject | null,
  left: readonly FieldConflict[],
): KubeObject {
  return left.reduce((result, { field }) => {
    const [written, current] = [resolveField(result, field), resolveField(live, field)];
    if (!written.exact) return result;
    const value = current.exact ? valueAt(live, current.path) : undefined;
    return withValueAt(result, written.path, value) as KubeObject;
  }, object);
}
