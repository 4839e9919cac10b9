export { hasUsage, LiveUsage, readUsage, usageScopeOf } from './live-usage';
export { listSamples } from './samples';
