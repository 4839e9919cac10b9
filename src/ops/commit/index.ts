export * from './committer';
export * from './policy';
export type { Progress } from './run';
