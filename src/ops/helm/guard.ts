// Helm outlives an editor that is reloaded or killed, and then waits for its hook for ever. So beside
// each real run there is a small process that sleeps until its input ends, and then cleans up.
import { join } from 'node:path';
import type { StaticProfile } from '../connection';
import { startSurvivor } from '../programs';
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
  // If it cannot start, the run is as safe as helm's own.
  const { write, endInput, kill } = startSurvivor(SLEEPER, [CLEANUP_FILE]);
  return { tell: (news) => write(`${JSON.stringify(news)}\n`), trigger: endInput, dismiss: kill };
}
