export type * from './connection';
export { Connections } from './connections';
export type { FieldName } from './fields';
export { environmentVariables } from './fields';
export type * from './host';
export { contextsInFile } from './kubeconfig-files';
export type * from './report';
export { pingFailure, readClusterInfo } from './server-info';
export { normaliseServer } from './server-url';
