export * from './connection';
export { Connections } from './connections';
export type { FieldName } from './settings/fields';
export { CONNECTION_SETTINGS, environmentVariables } from './settings/fields';
export type * from './host';
export { contextsInFile } from './kubeconfig/files';
export type * from './check/report';
export { pingFailure, readClusterInfo, serverVersion } from './check/server-info';
export { normaliseServer } from './server-url';
export { transportOf } from './static-profile';
export {
  describePrometheus,
  type PrometheusAddress,
  type PrometheusService,
} from './settings/prometheus';
