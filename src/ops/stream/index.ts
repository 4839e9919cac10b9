export { copyFrom } from './copy/download';
export * from './copy/files';
export * from './copy/mirror';
export type { CopyOptions, CopyResult } from './copy/progress';
export { copyTo } from './copy/upload';
export * from './exec/debug';
export {
  accessContainer,
  containerAccessError,
  startProcess,
  type ContainerAccess,
  type RemoteProcess,
} from './exec/process';
export { argvOf, exec, workingFolderOf, type ExecResult } from './exec/run';
export { findShell, NODE_SHELL, noShell, startShell } from './exec/shell';
export { readScript } from './exec/script';
export { freePortNear } from './forward/listen';
export { forwardToPod, type PinnedForward } from './forward/pinned';
export { PortForward } from './forward/port-forward';
export { tcpPortsOf, type Port } from './forward/route';
export type * from './logs/events';
export { awaitRecordingJobs } from './logs/await-jobs';
export { followLogs } from './logs/follow';
export { logSubjectOf, type LogSubject } from './logs/subject';
export { logPodOf, readLog, type LogWindow } from './logs/read';
export * from './logs/masked';
