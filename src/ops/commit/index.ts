export * from './committer';
export * from './drain';
export * from './policy';
export type { Progress } from './run';
export * from './journal';
export * from './drift';
