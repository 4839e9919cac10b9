export { awaitOutcomes, needsWait } from './await-outcomes';
export type { Health, HealthState } from './health';
export { healthOf, healthSource } from './rules';
export { podHealthFromRow } from './rules/pod';
