// Windows will not replace, move or delete a file that a program has open, and often not read it.
// Virus scanners and the search index open every new file for a moment.
import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 1500;
const PAUSE_MS = 100;

/** For an open file, Windows often gives the same code as for one that the user may not change. */
export function mayBeInUse(error: unknown): boolean {
  const { code } = error as NodeJS.ErrnoException;
  return process.platform === 'win32' && (code === 'EBUSY' || code === 'EPERM');
}

/**
 * Does something to a file, and tries again for a moment while another program has it open. Actions on
 * many files share that moment by giving the same `since`.
 */
export async function onceFree<T>(action: () => Promise<T>, since = Date.now()): Promise<T> {
  for (;;) {
    try {
      return await action();
    } catch (error) {
      if (!mayBeInUse(error) || Date.now() > since + PATIENCE_MS) throw error;
      await sleep(PAUSE_MS);
    }
  }
}
