export { awaitOutcomes, needsWait } from './await-outcomes';
export {
  conditionsOf,
  describeHealth,
  reasonIn,
  stateWord,
  type Health,
  type HealthState,
} from './health';
export { hasProjectRule, healthOf, healthSource } from './rules';
export { cronJobHealth, lastRunTime, runsOf } from './rules/cron-job';
export { podHealthFromRow } from './rules/pod';
export { diagnose } from './diagnosis';
export {
  causeInWords,
  isWarning,
  sentence,
  type Cause,
  type Diagnosis,
  type Finding,
} from './diagnosis/finding';
export { patienceMs } from './stall';
export { diagnosisOf } from './wait-error';
export { guardAgainstRelapse } from './relapse';
export { aimOf, expectedOf, waitFor, type Expectation } from './wait-for';
export { probeTarget, statusesOf } from './diagnosis/containers';
export * from './events';
export { readinessOf } from './readiness';
