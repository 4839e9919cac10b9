// The private folders of local runs. A name has the id of its window's process, so that any later
// window can tell one that was left behind.
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const NAME = /^kubeops-run-(\d+)-\w{6}$/;

export function makeRunFolder(): Promise<string> {
  return mkdtemp(join(tmpdir(), `kubeops-run-${process.pid}-`));
}

/** Those of other users cannot be removed, and are theirs to remove. */
export async function removeAbandonedRunFolders(): Promise<void> {
  const abandoned = (await readdir(tmpdir())).filter((name) => {
    const pid = NAME.exec(name)?.[1];
    return pid !== undefined && !isOwnProcess(Number(pid));
  });
  await Promise.allSettled(abandoned.map((name) => rm(join(tmpdir(), name), { recursive: true })));
}

function isOwnProcess(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
