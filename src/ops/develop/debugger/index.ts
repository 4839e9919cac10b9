export { awaitTargetInCopy, planCopyForDebugger, recipeForCopy } from './copy';
export { openDebugPort, whyNoDebugServer } from './port';
export { attachConfiguration, RUNTIMES, type Runtime } from './runtimes';
export { LIBRARY_FOLDERS, matchSources, type SourceMatch } from './sources';
export { findDebugTargets, secondsUntilRestart, type DebugTarget } from './target';
