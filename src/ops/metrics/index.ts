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
export type { ForwardPort, PrometheusAccess } from './history/client';
export { NoPrometheus } from './history/discovery';
export { podNamePattern } from './history/queries';
export * from './history/read';
export * from './history/suggestion';
