export type { AddedField } from './added';
export * from './application';
export * from './check';
export * from './environments';
export * from './fields';
export * from './follower';
export { namingOf } from './pairing';
export * from './standing';
export * from './take';
