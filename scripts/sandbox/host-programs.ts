// The sandbox's only image is busybox, so a pod that needs another program mounts this machine's.
import { existsSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';

/** The folder whose `bin` has the Node that runs this script, and its npm. */
export const NODE_PREFIX = dirname(dirname(realpathSync(process.execPath)));

/** The machine's libraries, and each of `folders` at its own path, read-only. */
export function hostMounts(...folders: string[]) {
  const paths = [...new Set(['/usr', '/lib', '/lib64', ...folders])].filter(existsSync);
  return {
    volumes: paths.map((path, at) => ({ name: `host-${at}`, hostPath: { path } })),
    volumeMounts: paths.map((mountPath, at) => ({ name: `host-${at}`, mountPath, readOnly: true })),
  };
}
