export { boundedPod, usageByObject, type Bounded } from './bounds';
export { hasUsage, LiveUsage, readUsage, usageScopeOf } from './live-usage';
export {
  listSamples,
  metricsResource,
  sampleView,
  viewKeeping,
  whyNoMetrics,
  type MetricsKind,
  type MetricsSample,
} from './samples';
