import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm, stat, writeFile } from 'node:fs/promises';
import { get, type IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { ended, output } from '../../scripts/machine/processes';
import { figureTable, timings, whole, type Figure } from '../report';
import { expectCount, repeat, type Bench, type Scenario } from '../scenario';
import { collection, createNamespace, serverPod } from '../tools/fixtures';
import type { Timed } from '../tools/host';
import { resetPeakMemory, residentMemory } from '../tools/memory';

const POD = 'files';
const FILE = 'payload';
const REMOTE = `/tmp/${FILE}`;

interface Payload {
  namespace: string;
  /** Outside the workspace, where no file watcher sees it. */
  folder: string;
  bytes: number;
}

interface Pair extends Timed {
  kubectl: number;
}

async function upload({ editor, peers }: Bench, { namespace, folder }: Payload): Promise<Pair> {
  const from = join(folder, FILE);
  const { ms: kubectl } = await peers.kubectl(['cp', from, `${namespace}/${POD}:${REMOTE}`]);
  const args = { name: POD, namespace, from, toDirectory: '/tmp' };
  return { kubectl, ...(await editor.timeCommand('copyTo', args)) };
}

async function download({ editor, peers }: Bench, payload: Payload): Promise<Pair> {
  const { namespace, folder, bytes } = payload;
  const into = async <T>(copy: (toDirectory: string) => Promise<T>) => {
    const toDirectory = await mkdtemp(join(folder, 'copy-'));
    const result = await copy(toDirectory);
    expectCount('bytes', (await stat(join(toDirectory, FILE))).size, bytes);
    await rm(toDirectory, { recursive: true });
    return result;
  };
  const { ms: kubectl } = await into((toDirectory) =>
    peers.kubectl(['cp', `${namespace}/${POD}:${REMOTE}`, join(toDirectory, FILE)]),
  );
  const ours = await into((toDirectory) =>
    editor.timeCommand('copyFrom', { name: POD, namespace, from: REMOTE, toDirectory }),
  );
  return { kubectl, ...ours };
}

async function fetchThrough(port: number, bytes: number): Promise<{ ms: number }> {
  const started = performance.now();
  const call = get({ host: '127.0.0.1', port, path: `/${FILE}`, agent: false });
  const [response] = (await once(call, 'response')) as [IncomingMessage];
  let received = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) received += chunk.length;
  expectCount('bytes', received, bytes);
  return { ms: performance.now() - started };
}

async function forwardWithKubectl({ peers }: Bench, { namespace, bytes }: Payload) {
  const child = peers.start('kubectl', ['port-forward', '-n', namespace, POD, ':8080']);
  try {
    const [said] = (await once(child.stdout, 'data')) as [Buffer];
    return await fetchThrough(Number(/:(\d+) ->/.exec(String(said))?.[1]), bytes);
  } finally {
    child.kill();
    await ended(child);
  }
}

async function forward(bench: Bench, payload: Payload): Promise<Pair> {
  const { editor } = bench;
  const { ms: kubectl } = await forwardWithKubectl(bench, payload);
  const target = { name: POD, namespace: payload.namespace, port: 8080 };
  const { localPort } = await editor.command<{ localPort: number }>('kubeops.portForward', target);
  const ours = await editor.observe(() => fetchThrough(localPort, payload.bytes));
  await editor.command('kubeops.stopForward', { localPort });
  return { kubectl, ...ours };
}

/** In a new window, as memory that an earlier copy has taken would hide what this one needs. */
async function memoryOfRoundTrip(
  { editor, size }: Bench,
  { namespace, folder }: Payload,
): Promise<Figure> {
  const megabytes = size(500);
  const from = join(folder, FILE);
  await writeFile(from, randomBytes(megabytes * 1e6));
  await editor.freshWindow();
  const pod = { name: POD, namespace };
  await editor.command('kubeops.exec', { ...pod, command: ['rm', REMOTE] });
  const pid = await editor.hostPid();
  const idle = await editor.memory();
  resetPeakMemory(pid);
  const back = join(folder, 'back');
  await editor.command('kubeops.copyTo', { ...pod, from, toDirectory: '/tmp' });
  await editor.command('kubeops.copyFrom', { ...pod, from: REMOTE, toDirectory: back });
  const peak = residentMemory(pid).peak - idle.resident;
  await output('cmp', [from, join(back, FILE)]);
  await rm(folder, { recursive: true });
  return {
    what: `Peak memory above idle for ${whole(megabytes)} MB in and out`,
    unit: 'MB',
    ours: [peak],
    target: { atMost: 100 },
  };
}

export const transfer: Scenario = async (bench) => {
  const { api, editor, peers } = bench;
  const namespace = await createNamespace(api);
  await api.create(collection(namespace, 'pods'), [serverPod(POD)]);
  const megabytes = bench.size(200);
  const folder = await mkdtemp(join(editor.home, 'transfer-'));
  const payload = { namespace, folder, bytes: megabytes * 1e6 };
  await writeFile(join(folder, FILE), randomBytes(payload.bytes));
  await editor.freshWindow();
  await editor.command('kubeops.listClusters', {});
  await peers.kubectl(['wait', '-n', namespace, `pod/${POD}`, '--for=condition=Ready']);

  const compare = async (what: string, measure: typeof upload): Promise<Figure> => {
    const runs = await repeat(bench.runs, () => measure(bench, payload));
    const kubectl = runs.map((run) => run.kubectl);
    return { what, ...timings(runs), peers: { kubectl }, target: { ratio: 1.2 } };
  };
  return figureTable([
    await compare(`Copy ${whole(megabytes)} MB into a container`, upload),
    await compare('Copy it out', download),
    await compare('Fetch it through a port-forward', forward),
    await memoryOfRoundTrip(bench, payload),
  ]);
};
