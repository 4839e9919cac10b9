import { spawn } from 'node:child_process';
import { tmpdir } from 'node:os';
import { mergeVariables } from '../model';

export interface Survivor {
  /** Writes to its input, which also ends when this process does. */
  readonly write: (text: string) => void;
  readonly endInput: () => void;
  readonly kill: () => void;
}

/** Starts a script in a Node process that outlives the editor. If it cannot start, nothing happens. */
export function startSurvivor(script: string, args: readonly string[]): Survivor {
  const child = spawn(process.execPath, ['-e', script, ...args], {
    cwd: tmpdir(),
    env: mergeVariables(process.env, { ELECTRON_RUN_AS_NODE: '1' }),
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    windowsHide: true,
  });
  for (const each of [child, child.stdin]) each.on('error', () => undefined);
  child.unref();
  return {
    write: (text) => void child.stdin.write(text),
    endInput: () => void child.stdin.end(),
    kill: () => void child.kill('SIGKILL'),
  };
}
