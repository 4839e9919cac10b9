export type * from './api-types';
export * from './async';
export * from './errors';
export * from './json';
export * from './object';
export type * from './outcome';
export * from './ref';
export * from './secrets';
export * from './words';
