export type * from './change';
