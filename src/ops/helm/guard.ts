// Helm outlives an editor that is reloaded or killed, and then waits for its hook for ever. So beside
// each real run there is a small process that sleeps until its input ends, and then cleans up.
import { spawn } from 'node:child_process';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { StaticProfile } from '../connection';
import type { PendingRecord } from './pending';
import type { HelmProcess } from './program';

const CLEANUP_FILE = join(__dirname, 'helm-cleanup.js');
const SLEEPER = `require('node:stream/consumers').text(process.stdin).then((lines) => require(process.argv[1]).cleanUp(lines))`;

/** What is left to do. It travels through a pipe, as it holds a credential. */
export interface Cleanup {
  readonly helm?: HelmProcess | null;
  readonly record?: PendingRecord;
  readonly profile?: StaticProfile;
}

interface Guard {
  /** Each field replaces the one that was told before. */
  readonly tell: (news: Cleanup) => void;
  /** Has it clean up now. */
  readonly trigger: () => void;
  readonly dismiss: () => void;
}

export function startGuard(): Guard {
  const child = spawn(process.execPath, ['-e', SLEEPER, CLEANUP_FILE], {
    cwd: tmpdir(),
    env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    windowsHide: true,
  });
  // Without a guard the run is as safe as helm's own.
  for (const each of [child, child.stdin]) each.on('error', () => undefined);
  child.unref();
  return {
    tell: (news) => void child.stdin.write(`${JSON.stringify(news)}\n`),
    trigger: () => void child.stdin.end(),
    dismiss: () => void child.kill('SIGKILL'),
  };
}
