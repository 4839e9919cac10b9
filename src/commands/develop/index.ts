import { LAUNCH_KEY_SCHEMA } from '../../editor/develop/launch-configuration';
import type { Area } from '../framework';
import { attachDebugger } from './attach-debugger';
import { debugCopy } from './debug-copy';
import { copyEnvironment, environment, revealEnvironment } from './environment';
import { forgetEnvironments, localTerminal, startLocalRun, useEnvironment } from './local-run';
import { stopSync, sync } from './sync';

export const develop: Area = {
  title: 'Your code and the cluster',
  commands: [
    environment,
    revealEnvironment,
    copyEnvironment,
    useEnvironment,
    localTerminal,
    startLocalRun,
    forgetEnvironments,
    attachDebugger,
    debugCopy,
    sync,
    stopSync,
  ],
  contributes: { debuggers: [LAUNCH_KEY_SCHEMA] },
  activationEvents: ['onDebugResolve'],
};
