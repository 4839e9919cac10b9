import type { FieldPath } from './object';
import { describeRef, type Ref } from './ref';

/** Callers find these in their results, so a released one keeps its name. */
export type NoticeCode =
  // Why a plan is not written.
  | 'BlocksDrain'
  | 'Finished'
  | 'NotAdopted'
  | 'Suspended'
  // About the source.
  | 'DuplicateItem'
  | 'LineBreakAdded'
  | 'OtherNamespace'
  | 'OtherTarget'
  | 'PartOfBuild'
  | 'SourceWarning'
  | 'StatusLeftOut'
  | 'Unsaved'
  // Who else has a say in the object.
  | 'Adopted'
  | 'Conflict'
  | 'Controlled'
  | 'Managed'
  | 'NothingInCommon'
  | 'OtherSet'
  | 'Overtaken'
  | 'UnmarkedRelease'
  // What else the change does, or does not do.
  | 'DebugCopy'
  | 'DrainWarning'
  | 'Evicts'
  | 'HelperPod'
  | 'Hook'
  | 'NothingToDo'
  | 'PodsStay'
  | 'PodsStop'
  | 'StillRunning'
  | 'Syncs'
  | 'ValuesChange'
  // Whether the pods will start.
  | 'PodsCannotStart'
  | 'PodsMayNotStart'
  | 'PodsUnchecked'
  | 'ServiceLosesPods'
  // What a deletion takes or leaves.
  | 'AlreadyDeleting'
  | 'ContentsDeleted'
  | 'HeldByFinalizers'
  | 'HookDeletes'
  | 'InUse'
  | 'NotPruned'
  | 'Recreated'
  // What could not be checked.
  | 'DamagedRecord'
  | 'NotCompared'
  | 'NotListed'
  | 'Unchecked'
  | 'UsersUnknown'
  // What cannot be undone.
  | 'Final'
  | 'Irreversible'
  | 'NotJournalled'
  | 'NotUndone'
  | 'OutcomeInferred'
  | 'OwnersNotRestored'
  | 'SecretLost'
  // A warning in the server's own words.
  | 'ServerWarning';

/** Something worth saying about a change. Code reads its `code`, and only people its `message`. */
export interface Notice {
  readonly code: NoticeCode;
  readonly ref?: Ref;
  readonly path?: FieldPath;
  readonly message: string;
  /** While a plan has such a notice, none of it is written. */
  readonly blocks?: true;
}

/** `reason` completes "nothing was changed, because of this object (…)". */
export function blocker(code: NoticeCode, ref: Ref, reason: string): Notice {
  return { code, ref, message: `${describeRef(ref)} (${reason})`, blocks: true };
}

export function messagesOf(notices: readonly Notice[]): string[] {
  return [...new Set(notices.map(({ message }) => message))];
}
