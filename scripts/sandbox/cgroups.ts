import { readdir, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { NODES } from './layout';

const CGROUPS = '/sys/fs/cgroup';

const entriesOf = (folder: string) => readdir(folder).catch(() => []);

/** Removes the cgroups of the containers that were running. No namespace takes those with it. */
export async function removeCgroups(folder: string): Promise<void> {
  const containers = await Promise.all(
    NODES.map((node) =>
      entriesOf(join(folder, node, 'state/io.containerd.runtime.v2.task/k8s.io')),
    ),
  );
  // Version 2 has one hierarchy at the top. Version 1 has a folder for each controller.
  for (const hierarchy of ['', ...(await entriesOf(CGROUPS))]) {
    for (const id of containers.flat()) {
      await rmdir(join(CGROUPS, hierarchy, 'k8s.io', id)).catch(() => undefined);
    }
  }
}
