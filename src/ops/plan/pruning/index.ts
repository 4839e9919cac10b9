export { isNamespaceContent, reasonInContents, type Going } from './contents';
export * from './data';
export * from './keep';
export * from './orphans';
export { podsUsing } from './pods';
