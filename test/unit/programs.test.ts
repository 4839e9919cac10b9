import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { cancelled, OpsError } from '../../src/ops/model';
import { runProgram } from '../../src/ops/programs';

const signal = new AbortController().signal;

/** A zombie has ended, and only waits for its parent. */
function isRunning(pid: number): boolean {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

describe.runIf(process.platform === 'linux')('running a program', () => {
  test('passes its arguments and input as they are, and gives its exit code and output', async () => {
    const script = 'printf "%s|" "$@"; cat; echo oh >&2; exit 3';
    const args = ['-c', script, 'sh', 'a b', '$(id)', ''];
    const exit = await runProgram('sh', args, { signal, stdin: 'zoë' });
    expect(exit).toEqual({ code: 3, stdout: Buffer.from('a b|$(id)||zoë'), stderr: 'oh\n' });
  });

  test('gives undefined for a program that does not exist', async () => {
    expect(await runProgram('kubeops-has-no-such-program', [], { signal })).toBeUndefined();
  });

  test('fails for a file that cannot be run', async () => {
    await expect(runProgram(import.meta.filename, [], { signal })).rejects.toThrow('EACCES');
  });

  test('cancelling a wrapper also stops what it has started', async () => {
    const user = new AbortController();
    let wrapped = 0;
    const onStderr = (text: string) => {
      wrapped = Number(text);
      user.abort(cancelled());
    };
    await expect(
      runProgram('sh', ['-c', 'sleep 100 & echo $! >&2; wait'], { signal: user.signal, onStderr }),
    ).rejects.toMatchObject({ code: 'Cancelled' });
    expect(wrapped).toBeGreaterThan(0);
    await expect.poll(() => isRunning(wrapped)).toBe(false);
  });

  test('neither waits for nor stops what a finished program leaves running', async () => {
    const exit = await runProgram('sh', ['-c', 'sleep 100 & echo $!'], { signal });
    const browser = Number(exit!.stdout.toString());
    expect(isRunning(browser)).toBe(true);
    process.kill(browser);
  });

  test('stops a program that prints more than the limit', async () => {
    let pid = 0;
    const limit = { bytes: 2 ** 20, error: () => new OpsError('Failed', 'Too much.') };
    await expect(
      runProgram('yes', [], { signal, limit, onStart: (id) => (pid = id!) }),
    ).rejects.toThrow('Too much.');
    expect(isRunning(pid)).toBe(false);
  });
});
