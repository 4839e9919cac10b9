export * from './apply';
export type * from './change';
export * from './change-base';
export * from './nodes';
export * from './optional';
export * from './plan';
export * from './single';
export * from './workloads';
export * from './undo';
