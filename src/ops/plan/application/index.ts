export * from './apply';
export { isMemberOf, listMembers, memberSearches, type MemberSearch } from './members';
export { applySetId, parentRef, readParent, scopeOf } from './parent';
export { planDeleteApplication, type PruneOptions } from './prune';
