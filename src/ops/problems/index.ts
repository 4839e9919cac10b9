export type { Unchecked } from './coverage';
export { findProblems } from './find';
export type { ListedObject } from './listed';
export { ProblemMonitor, type ProblemReport } from './monitor';
export { NewestRecords, type RecordReading } from './newest-records';
export { worstFirst, type ExaminedProblem, type Problem, type Severity } from './problem';
export * from './verdicts';
