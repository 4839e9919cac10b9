export * from './apply';
export type * from './change';
export * from './change-base';
export * from './plan';
