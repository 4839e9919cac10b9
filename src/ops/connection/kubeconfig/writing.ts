// How a kubeconfig is changed while kubectl and other windows use it too.
import fs from 'node:fs';
import { mkdir, rm, stat, utimes } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { delay, type Disposable } from '../../model';
import { systemCode } from '../content';

const POLL_MS = 50;
/** A window that has not touched its lock for this long was killed. */
const STALE_MS = 10_000;
/** kubectl holds its lock for one write, and never removes one that was left behind. */
const KUBECTL_MS = 2000;
/** kubectl's own locks are empty. */
const OUR_MARK = 'kubeops';

/**
 * Keeps other windows out. It is not kubectl's lock, which must not be held over a request: kubectl
 * does not wait for that, but fails. In a folder that takes no new file there is nothing to hold.
 */
export async function takeTurn(realPath: string, signal: AbortSignal): Promise<Disposable> {
  const lock = `${realPath}.kubeops-lock`;
  for (;;) {
    const fault = await mkdir(lock).then(() => undefined, systemCode);
    if (fault === undefined) break;
    if (fault !== 'EEXIST') return { dispose: () => undefined };
    const held = await stat(lock).catch(() => undefined);
    if (held && Math.abs(Date.now() - held.mtimeMs) > STALE_MS)
      await rm(lock, { recursive: true, force: true });
    else await delay(POLL_MS, signal);
  }
  const touch = () => void utimes(lock, new Date(), new Date()).catch(() => undefined);
  const touching = setInterval(touch, STALE_MS / 10).unref();
  return {
    dispose() {
      clearInterval(touching);
      fs.rmSync(lock, { recursive: true, force: true });
    },
  };
}

/** Call it within a turn. Gives false, and writes nothing, if the file no longer holds `before`. */
export async function replaceContent(
  file: string,
  before: Buffer,
  after: Buffer,
): Promise<boolean> {
  const realPath = fs.realpathSync(file);
  fs.accessSync(realPath, fs.constants.W_OK);
  const stats = fs.statSync(realPath);
  if (!(stats.mode & 0o222)) throw new Error('it is read-only');
  const copy = `${realPath}.kubeops-new`;
  try {
    // A rename is all or nothing, but would part a file from its hard links.
    const isCopied = stats.nlink === 1 && succeeds(() => writeLike(stats, copy, after));
    return await underKubectlLock(file, () => {
      if (!fs.readFileSync(realPath).equals(before)) return false;
      // Nor can it replace a file that is mounted into a container by itself.
      if (isCopied && succeeds(() => fs.renameSync(copy, realPath))) return true;
      fs.writeFileSync(realPath, after, { flag: 'r+' });
      fs.truncateSync(realPath, after.length);
      return true;
    });
  } finally {
    fs.rmSync(copy, { force: true });
  }
}

function writeLike({ mode, uid, gid }: fs.Stats, file: string, content: Buffer): void {
  fs.rmSync(file, { force: true });
  fs.writeFileSync(file, content, { flag: 'wx', mode: 0o600, flush: true });
  fs.chownSync(file, uid, gid);
  fs.chmodSync(file, mode);
}

/** `work` does not yield, so that the lock is there for as short a time as can be. */
async function underKubectlLock<T>(file: string, work: () => T): Promise<T> {
  const lock = `${file}.lock`;
  const isOurs = () => fs.statSync(lock, { throwIfNoEntry: false })?.size === OUR_MARK.length;
  for (let waited = 0; waited < KUBECTL_MS; waited += POLL_MS) {
    succeeds(() => fs.writeFileSync(lock, OUR_MARK, { flag: 'wx' }));
    if (isOurs() || !fs.existsSync(lock)) break;
    await sleep(POLL_MS);
  }
  try {
    return work();
  } finally {
    if (isOurs()) fs.rmSync(lock);
  }
}

function succeeds(work: () => void): boolean {
  try {
    work();
    return true;
  } catch {
    return false;
  }
}
