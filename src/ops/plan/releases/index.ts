export { formerValuesIn, withFormerValues, withFieldsLeft } from './fields';
export { refuseIfAnothers, type ReleaseOwner } from './owner';
export type { ReleaseOptions } from './run';
export type { ReleaseTarget } from './state';
export * from './undo';
export * from './upgrade';
export * from './withdraw';
