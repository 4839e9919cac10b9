import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Gives the run one folder for all its temporary files. */
export default async function setup() {
  if (process.env.KUBEOPS_TEST_TEMP) return;
  const folder = await mkdtemp(join(tmpdir(), 'kubeops-test-'));
  process.env.KUBEOPS_TEST_TEMP = folder;
  return () => rm(folder, { recursive: true, force: true, maxRetries: 5 });
}
