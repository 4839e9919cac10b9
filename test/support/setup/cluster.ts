import { HELMS, installBundle } from '../../../scripts/machine/programs';
import { startSandbox } from '../../../scripts/sandbox/index';
import { adminKubeconfig } from '../cluster';

/** Installs helm, and starts a sandbox for this run unless the environment names a cluster to use. */
export default async function setup() {
  // Trades memory for time in the cluster's programs, and in thousands of runs of kubectl and helm.
  process.env.GOGC = '400';
  for (const helm of HELMS) await installBundle(helm);
  if (process.env.KUBEOPS_SANDBOX || process.env.KUBEOPS_TEST_KUBECONFIG) {
    // A missing kubeconfig stops the run here, with one message.
    adminKubeconfig();
    return;
  }
  const sandbox = await startSandbox();
  process.env.KUBEOPS_SANDBOX = sandbox.folder;
  return sandbox.stop;
}
