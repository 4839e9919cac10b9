export { isNamespaceContent } from './contents';
export * from './keep';
export * from './orphans';
