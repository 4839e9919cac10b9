export * from './apply';
export {
  membersAmong,
  listMembers,
  memberSearches,
  reasonToKeepIn,
  type MemberSearch,
} from './members';
export {
  applySetId,
  parentRef,
  readParent,
  recordScope,
  refuseIfOutOfTurn,
  scopePatch,
  scopeOf,
  type ScopeRecord,
  type Turn,
} from './parent';
export * from './prune';
