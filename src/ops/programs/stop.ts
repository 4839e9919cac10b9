import { once } from 'node:events';
import { join } from 'node:path';
import { spawn } from 'cross-spawn';

export const HAS_PROCESS_GROUPS = process.platform !== 'win32';

/**
 * Kills a program of `runProgram`'s and all that it has started, as it may be only a wrapper:
 * a shell script, a version manager's shim or a .cmd file.
 */
export async function stopProgram(pid: number | undefined): Promise<void> {
  if (!pid) return;
  try {
    if (HAS_PROCESS_GROUPS) process.kill(-pid, 'SIGKILL');
    else await killTree(pid);
  } catch {
    // It has just ended by itself.
  }
}

async function killTree(pid: number): Promise<void> {
  const taskkill = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill');
  const args = ['/pid', String(pid), '/t', '/f'];
  await once(spawn(taskkill, args, { stdio: 'ignore', windowsHide: true }), 'exit');
}
