export * from './apply';
export type * from './change';

export * from './json-patch';
export * from './nodes';
export * from './optional';
export * from './plan';
export * from './single';
export * from './titles';
export * from './workloads';
export * from './undo';
export * from './objects';
export * from './debug';
export * from './drift';
export { differences, isStatus } from './fields';
