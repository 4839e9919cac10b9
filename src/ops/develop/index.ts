export { hasChanged, type ComparedVariable } from './env/compare';
export { dataWritesOf, keysWrittenSince, type DataWrite } from './env/data-writes';
export { asEnvFile } from './env/env-file';
export {
  containerEnvironmentOf,
  readContainerEnvironment,
  showEnvironment,
  showVariable,
  type ContainerEnvironment,
} from './env/environment';
export * from './debugger';
export { expandReferences } from './env/expand';
export { readRunningValues, type RunningValues } from './env/running';
export { podSubjectOf } from './env/subject';
export { forwardedBy } from './local/forwards';
export { planLocalRun } from './local/plan';
export { openLocalRun, type LocalRun } from './local/run';
export { FolderSync, type SyncRequest } from './sync/folder-sync';
export { LocalFolder } from './sync/local-folder';
export { projectFolderOf } from './sync/project-folder';
export type { SyncState } from './sync/state';
