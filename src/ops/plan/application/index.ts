export * from './apply';
export { isMemberOf, listMembers, memberSearches, type MemberSearch } from './members';
export {
  applySetId,
  parentRef,
  readParent,
  recordScope,
  scopeOf,
  type ScopeRecord,
  type Turn,
} from './parent';
export * from './prune';
