// conda-forge's kubectl and helm are for Linux, and a Windows process cannot wait for a Linux one.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { findKubectl, HELMS, programOf } from '../../../scripts/machine/programs';
import type { Wine } from '../../../scripts/machine/wine';
import { adminKubeconfig } from '../cluster';
import { tempFile, tempFolder } from '../files';
import type { LinuxCall } from './linux';

const PROGRAMS = { kubectl: findKubectl()!, helm: programOf(HELMS[0], 'helm') };

/** A kubeconfig that leads to `server`, with no credential. */
function kubeconfigFor(server: string): string {
  const config = {
    clusters: [{ name: 'none', cluster: { server } }],
    contexts: [{ name: 'none', context: { cluster: 'none' } }],
    'current-context': 'none',
  };
  return tempFile('kubeconfig', JSON.stringify(config));
}

/** Runs them for `onLinux`, with each Windows path turned into this machine's. */
export async function serveLinuxPrograms(wine: Wine) {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const secret = `/${randomUUID()}`;
  const HOME = tempFolder();
  // Without a kubeconfig, each would turn to localhost:8080, and KUBECONFIG splits at a drive's colon.
  // Helm must reach the cluster only through the product's relay, so its own leads to a 404 here.
  const kubeconfigs = { kubectl: adminKubeconfig(), helm: kubeconfigFor(origin) };
  for (const path of Object.values(kubeconfigs)) assert.doesNotMatch(path, /:/);
  const local = (text: string) => text.replace(/\b[CD]:\\[^"]*/i, (path) => wine.pathOf(path));

  server.on('request', async (request, response) => {
    if (request.url !== secret) return void response.writeHead(404).end();
    const { program, args, stdin, env } = (await json(request)) as LinuxCall;
    const child = execFile(
      PROGRAMS[program],
      [`--kubeconfig=${kubeconfigs[program]}`, ...args.map(local)],
      { env: { ...env, HOME }, timeout: 100_000 },
      (error, stdout, stderr) =>
        response.end(JSON.stringify({ code: error ? 1 : 0, stdout, stderr })),
    );
    child.stdin!.on('error', () => {}).end(stdin);
  });
  return { url: origin + secret, close: () => server.close().closeAllConnections() };
}
