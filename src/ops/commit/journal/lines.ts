import { isRelease, isSecret, maskSecret, type KubeObject } from '../../model';
import { formerValuesIn, isChanging, isRecreation, type Change } from '../../plan';
import { beforeOf, toOutcome } from '../outcomes';
import type { Attempt } from '../write';
import type { ChangeLine, OutcomeLine } from './format';

/** A chart may put a release's values into any object. Its undo is a rollback, which needs none of them. */
const holdsValues = ({ type }: Change) => type === 'helmEffect';

function managerOf(change: Change): string | undefined {
  if (change.type === 'release') return change.record.fieldManager;
  return change.type === 'apply' || change.type === 'patch' ? change.fieldManager : undefined;
}

export function changeLine(change: Change, index: number): ChangeLine {
  return {
    line: 'change',
    index,
    ref: change.ref,
    type: isRecreation(change) ? 'recreate' : change.type,
    fieldManager: managerOf(change),
    subresource: change.type === 'patch' ? change.subresource : undefined,
    formerUid: change.type === 'restore' ? change.formerUid : undefined,
    isBookkeeping: change.isBookkeeping,
    before: change.before && (holdsValues(change) ? undefined : maskSecret(change.before)),
  };
}

/** `recorded` is the version that the change's own line holds. */
export function outcomeLine(
  attempt: Attempt,
  index: number,
  recorded: KubeObject | null,
): OutcomeLine {
  const { action, ref, error } = toOutcome(attempt);
  const line = { line: 'outcome', index, action } as const;
  // A server or a webhook may quote what it refuses.
  if (!('result' in attempt))
    return {
      ...line,
      // An undo finds out how far it got.
      action: attempt.error.isHalfDone ? 'unknown' : action,
      error:
        isSecret(ref) || isRelease(ref) || holdsValues(attempt.change)
          ? error?.code
          : error?.message,
    };
  if (!isChanging(action)) return line;
  const before = beforeOf(attempt);
  const { object } = attempt.result;
  if (holdsValues(attempt.change)) {
    const overwritten =
      before && object && action === 'configured' ? formerValuesIn(before, object) : [];
    return overwritten.length > 0 ? { ...line, overwritten } : line;
  }
  return {
    ...line,
    ref: ref === attempt.change.ref ? undefined : ref,
    before: before === recorded ? undefined : before && maskSecret(before),
    after: action === 'deleted' ? null : object && maskSecret(object, before),
  };
}
