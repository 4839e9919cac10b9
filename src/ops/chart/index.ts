export { chartOfRelease, type Chart, type ChartFile } from './chart';
export * from './checker';
export { findingsInChart, type ChartFinding } from './findings';
export * from './in-template';
export * from './in-values';
export { topChartAbove } from './reader';
export * from './refusal';
export { ChartValues, type ChartPlace } from './values';
