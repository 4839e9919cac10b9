// Helm's dry run was made with the plan, so a dry run of its changes sends nothing.
import { isDeepStrictEqual } from 'node:util';
import { isHook, type KubeObject } from '../model';
import { conflictsOf, withFieldsLeft, type HelmEffect } from '../plan';
import { conflictError } from './apply';
import { resultOf, type Result } from './write';

export function previewEffect(effect: HelmEffect): Result {
  const { before, after, warnings, hook, conflicts = [], taken = [], left = [] } = effect;
  const answered = [...taken, ...left];
  const open = conflicts.filter(
    (cause) =>
      !answered.some((each) => isDeepStrictEqual([each], conflictsOf({ causes: [cause] }))),
  );
  if (open.length > 0) throw conflictError(open, 'Take them over with "forceConflicts".');
  // What the hook then creates is not what was there, however alike the two look.
  if (effect.losesData) return { ...resultBetween(before, null), warnings };
  // What an earlier run of the hook has left would bury its change under the server's own fields.
  const isLeftOver = hook && (!before || isHook(before));
  const object = after && withFieldsLeft(after, before, left);
  return { ...resultBetween(isLeftOver ? hook.previous : before, object), warnings };
}

export function resultBetween(before: KubeObject | null, object: KubeObject | null): Result {
  if (object) return resultOf(before, { object, warnings: [], created: !before });
  return { action: before ? 'deleted' : 'absent', object: before, warnings: [] };
}
