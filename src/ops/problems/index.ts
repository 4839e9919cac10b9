export { forbiddenExceptIn, NOT_OF_HELM, type CoverageOptions, type Unchecked } from './coverage';
export { findProblems, refuseIfAbsent } from './find';
export type { ListedObject } from './listed';
export { ProblemMonitor, type ProblemReport } from './monitor';
export { NewestRecords, type RecordReading } from './newest-records';
export { worstFirst, type ExaminedProblem, type Problem, type Severity } from './problem';
export { SharedReport } from './shared-report';
export * from './verdicts';
