export type * from './connection';
