export * from './exec/debug';
export { enter, startProcess, type Entry, type RemoteProcess } from './exec/process';
export { argvOf, exec, type ExecResult } from './exec/run';
export { findShell, noShell } from './exec/shell';
export type * from './logs/events';
export { followLogs, logSubjectOf, type LogSubject } from './logs/follow';
export { readLog, type LogWindow } from './logs/read';
