export { isNamespaceContent } from './contents';
export * from './data';
export * from './keep';
export * from './orphans';
