export { reasonToKeepInRelease, type ReleaseSource } from './deletions';
export { formerValuesIn, withFormerValues, withFieldsLeft } from './fields';
export { refuseIfAnothers, type ReleaseOwner } from './owner';
export {
  checkRelease,
  planDeletions,
  type ReleaseCheck,
  type ReleaseInputs,
  type ReleaseOptions,
  type ReleaseRequest,
} from './run';
export type { ReleaseTarget } from './state';
export * from './undo';
export * from './upgrade';
export * from './withdraw';
