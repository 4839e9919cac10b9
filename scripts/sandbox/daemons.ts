import { spawn, type ChildProcess } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { output } from '../machine/processes';
import { filesOf } from './layout';

/** Starts one of the cluster's programs in `folder`, with its output in `logs/<name>.log`. */
export function startDaemon(
  folder: string,
  name: string,
  program: string,
  flags: Record<string, string | number | boolean>,
): ChildProcess {
  const log = openSync(join(filesOf(folder).logs, `${name}.log`), 'a');
  const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${String(value)}`);
  const daemon = spawn(program, args, { cwd: folder, stdio: ['ignore', log, log] });
  closeSync(log);
  return daemon.on('exit', (code, signal) => {
    // Only the supervisor kills a daemon. Any other end leaves a broken cluster, so stop at once.
    if (signal === 'SIGKILL') return;
    console.error(`${name} ended with ${code ?? signal ?? ''}.`);
    process.exit(1);
  });
}

export function kubectl(folder: string, ...args: string[]): Promise<string> {
  return output(
    'kubectl',
    ['--kubeconfig=components.kubeconfig', '--cache-dir=cache', ...args],
    folder,
  );
}
