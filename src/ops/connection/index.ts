export type * from './connection';
export { Connections } from './connections';
export type * from './host';
