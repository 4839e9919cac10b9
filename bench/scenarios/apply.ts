import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { figureTable, timings, whole } from '../report';
import { expectCount, repeat, type Bench, type Scenario } from '../scenario';
import { Audit, mostAtOnce } from '../tools/audit';
import { countCpu } from '../tools/cpu';
import { collection, configMap, createNamespace, numbered } from '../tools/fixtures';

/** Two files of the same ConfigMaps. Every one of them differs in `changed`. */
interface Manifests {
  count: number;
  original: string;
  changed: string;
}

function configMaps(count: number, version: string) {
  return numbered('settings', count).map((name) => configMap(name, version));
}

async function writeManifests(folder: string, count: number): Promise<Manifests> {
  const write = async (version: string) => {
    const documents = configMaps(count, version).map((object) => stringify(object));
    const file = join(folder, `${count}-${version}.yaml`);
    await writeFile(file, documents.join('---\n'));
    return file;
  };
  return { count, original: await write('original'), changed: await write('changed') };
}

async function withKubectl({ api, peers }: Bench, { original, changed }: Manifests) {
  const flags = ['--server-side', '-n', await createNamespace(api), '-f'];
  const applied = await peers.kubectl(['apply', ...flags, original]);
  const diffed = await peers.kubectl(['diff', ...flags, changed], 1);
  return { applied: applied.ms, diffed: diffed.ms };
}

/** The least that any client could take: no parsing, no reads and no journal. */
async function withBareRequests({ api }: Bench, { count }: Manifests): Promise<number> {
  const path = collection(await createNamespace(api), 'configmaps');
  const objects = configMaps(count, 'original');
  const started = performance.now();
  await api.apply(path, objects);
  return performance.now() - started;
}

async function applyWithKubeOps({ api, editor }: Bench, { count, original }: Manifests) {
  const namespace = await createNamespace(api);
  const used = countCpu(await editor.hostPid());
  const applied = await editor.timeCommand('apply', { source: original, namespace });
  const cpu = used();
  const stored = await api.list(`${collection(namespace, 'configmaps')}?labelSelector=app`);
  expectCount('ConfigMaps', stored.length, count);
  return { namespace, cpu, ...applied };
}

export const apply: Scenario = async (bench) => {
  const { editor, size } = bench;
  const folder = await editor.freshWindow();
  const some = await writeManifests(folder, size(1000));
  const many = await writeManifests(folder, size(10_000));
  await editor.command('kubeops.listClusters', {});
  const audit = new Audit(bench.sandbox);
  const runs = await repeat(bench.runs, async () => {
    const kubectl = await withKubectl(bench, some);
    const applied = await applyWithKubeOps(bench, some);
    const { namespace } = applied;
    const diffed = await editor.timeCommand('diff', { source: some.changed, namespace });
    expectCount('differences', diffed.length, some.count);
    return { kubectl, applied, diffed, bare: await withBareRequests(bench, some) };
  });
  const atOnce = mostAtOnce(await audit.events());
  return figureTable([
    {
      what: `Apply ${whole(some.count)} new ConfigMaps`,
      ...timings(runs.map(({ applied }) => applied)),
      peers: { kubectl: runs.map(({ kubectl }) => kubectl.applied) },
      target: { ratio: 0.4 },
    },
    {
      what: 'The same against bare requests, 16 at once',
      ours: runs.map(({ applied }) => applied.ms),
      peers: { requests: runs.map(({ bare }) => bare) },
      target: { ratio: 1.15 },
    },
    {
      what: "The window's first of those",
      ...timings(runs.slice(0, 1).map(({ applied }) => applied)),
    },
    { what: 'CPU time of the cluster', ours: runs.map(({ applied }) => applied.cpu.cluster) },
    { what: 'CPU time of the extension host', ours: runs.map(({ applied }) => applied.cpu.host) },
    {
      what: 'Diff a change to each',
      ...timings(runs.map(({ diffed }) => diffed)),
      peers: { kubectl: runs.map(({ kubectl }) => kubectl.diffed) },
      target: { ratio: 0.25 },
    },
    {
      what: `Apply ${whole(many.count)} (one run)`,
      ...timings([await applyWithKubeOps(bench, many)]),
    },
    { what: 'Most requests at once', unit: 'count', ours: [atOnce] },
  ]);
};
