export type { WaitOptions } from './await-goals';
export { awaitOutcomes, needsWait } from './await-outcomes';
export {
  asOf,
  conditionsOf,
  describeHealth,
  withdrawReady,
  reasonIn,
  stateWord,
  type Health,
  type HealthState,
} from './health';
export { hasProjectRule, healthOf, healthSource } from './rules';
export { cronJobHealth, hasLaterSuccess, lastRunTime, jobRunsOf } from './rules/cron-job';
export { pressuresOf } from './rules/infrastructure';
export { podHealthFromRow } from './rules/pod';
export { diagnose, readVerdict, withLogs } from './diagnose';
export { headlineFor, verdictOf, type Verdict } from './verdict';
export {
  causeInWords,
  graceMs,
  isAboutResources,
  isWarning,
  sentence,
  type Cause,
  type Diagnosis,
  type Finding,
} from './diagnosis/finding';
export { diagnosisOf } from './wait-error';
export { awaitRecovery, hasRecovered } from './recovery';
export { guardAgainstRelapse } from './relapse';
export { describeWaitGoal, describeExpected, waitFor, type Expectation } from './wait-for';
export { crashedLately, probeTarget, statusesOf } from './diagnosis/containers';
export * from './events';
export { readinessOf } from './readiness';
export * from './placement';
export { volumeNamesOf } from './diagnosis/pvcs';
