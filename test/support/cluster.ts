import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parse } from 'yaml';
import { controlApiServer } from '../../scripts/sandbox/control';
import { filesOf } from '../../scripts/sandbox/layout';

export { issueCertificate, kubeconfigText } from '../../scripts/sandbox/credentials';
export { NODES } from '../../scripts/sandbox/layout';

/** False on a cluster from KUBEOPS_TEST_KUBECONFIG. Tests that call `sandbox()` skip there. */
export const onSandbox = !process.env.KUBEOPS_TEST_KUBECONFIG;

function sandboxFolder(): string {
  const folder = process.env.KUBEOPS_SANDBOX;
  if (!onSandbox || !folder) throw new Error('This test needs the sandbox cluster.');
  return folder;
}

/** The path of an administrator's kubeconfig for the cluster under test. */
export function adminKubeconfig(): string {
  const given = process.env.KUBEOPS_TEST_KUBECONFIG;
  const path = given ? resolve(given) : filesOf(sandboxFolder()).kubeconfig;
  // Without this check, kubectl and helm would fall back to localhost:8080.
  if (!existsSync(path)) {
    const advice = given
      ? 'Correct KUBEOPS_TEST_KUBECONFIG.'
      : 'Set KUBEOPS_SANDBOX to the folder of a running sandbox, or unset it to start a new one.';
    throw new Error(`The test cluster's kubeconfig ${path} does not exist. ${advice}`);
  }
  return path;
}

/** The sandbox's URL, its administrator's token, and the paths of its certificates and keys. */
export function sandbox() {
  const files = filesOf(sandboxFolder());
  const server: string = parse(readFileSync(adminKubeconfig(), 'utf8')).clusters[0].cluster.server;
  return { ...files, server, token: readFileSync(files.tokenFile, 'utf8') };
}

/** Kills the API server, runs `whileDown`, and returns once it is back. For serial tests only. */
export async function restartApiServer(whileDown?: () => unknown): Promise<void> {
  await controlApiServer(sandboxFolder(), 'stop');
  try {
    await whileDown?.();
  } finally {
    await controlApiServer(sandboxFolder(), 'start');
  }
}
