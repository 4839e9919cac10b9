export * from './committer';
export * from './drain';
export { previewEffect } from './helm-preview';
export { withRecreations } from './immutable';
export { withNotices } from './outcomes';
export * from './review';
export { dryRunPlan, type Progress } from './run';
export * from './journal';
export * from './masked';
