// The part that is loaded once a chart's file is open.
export { ChartChecks } from './checks';
export * from './providers';
