export { isNamespaceContent, reasonInContents, type PlannedDeletions } from './contents';
export * from './data';
export * from './keep';
export * from './orphans';
export { podsUsing } from './pods';
