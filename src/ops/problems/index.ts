export type { Unchecked } from './coverage';
export { findProblems, ProblemMonitor, type ProblemReport } from './monitor';
export { NewestRecords, type RecordReading } from './newest-records';
export type { ExaminedProblem, Problem } from './problem';
export { worstFirst } from './problem';
export type { Listed, Severity } from './suspects';
