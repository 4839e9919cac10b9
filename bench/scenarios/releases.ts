import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { figureTable, timings, whole, type Figure } from '../report';
import { expectCount, repeat, type Bench, type Scenario } from '../scenario';
import { writeChart } from '../tools/charts';
import { collection, createNamespace, numbered } from '../tools/fixtures';

const REVISIONS = 10;

/** A revision as helm stores it, with a template that compresses to about 15 KB. */
function record(namespace: string, name: string, version: number) {
  const status = version === REVISIONS ? 'deployed' : 'superseded';
  const time = new Date().toISOString();
  const templates = [{ name: 'templates/all.yaml', data: randomBytes(15_000).toString('base64') }];
  const release = {
    ...{ name, namespace, version, manifest: '' },
    info: { first_deployed: time, last_deployed: time, status },
    chart: { metadata: { apiVersion: 'v2', name: 'shop', version: '1.0.0' }, templates },
  };
  return {
    metadata: {
      name: `sh.helm.release.v1.${name}.v${version}`,
      labels: { owner: 'helm', name, status, version: String(version) },
    },
    type: 'helm.sh/release.v1',
    stringData: { release: gzipSync(JSON.stringify(release)).toString('base64') },
  };
}

async function list({ api, editor, peers, size, ...bench }: Bench): Promise<Figure[]> {
  const namespace = await createNamespace(api);
  const names = numbered('release', size(200));
  for (let version = 1; version <= REVISIONS; version++)
    await api.create(
      collection(namespace, 'secrets'),
      names.map((name) => record(namespace, name, version)),
    );
  const runs = await repeat(bench.runs, async () => {
    await editor.freshWindow();
    await editor.command('kubeops.listClusters', {});
    const listed = await editor.timeCommand('listReleases', { allNamespaces: true });
    expectCount('releases', listed.length, names.length);
    const again = await editor.timeCommand('listReleases', { allNamespaces: true });
    return {
      ...listed,
      again,
      helm: await peers.untilLines('helm', ['list', '-A', '--max=0'], names.length),
    };
  });
  return [
    {
      what: `List ${whole(names.length)} releases of ${REVISIONS} revisions each`,
      ...timings(runs),
      peers: { helm: runs.map(({ helm }) => helm) },
      target: { ratio: 0.3 },
    },
    {
      what: 'The same once the cluster is connected',
      ...timings(runs.map(({ again }) => again)),
      peers: { helm: runs.map(({ helm }) => helm) },
      target: { ratio: 0.3 },
    },
  ];
}

async function upgrade({ api, editor, peers, size, ...bench }: Bench): Promise<Figure> {
  const namespace = await createNamespace(api);
  const objects = size(200);
  const folder = await editor.freshWindow({ 'kubeops.helm.path': peers.path('helm') });
  const release = { name: 'shop', namespace, chart: await writeChart(folder, objects) };
  await editor.command('kubeops.upgradeRelease', release);
  const runs = await repeat(bench.runs, async (run) => {
    const version = `ours-${run}`;
    const ours = await editor.timeCommand('upgradeRelease', { ...release, set: { version } });
    const stored = await api.send('GET', collection(namespace, 'configmaps'));
    expectCount('changed objects', stored.split(`"${version}"`).length - 1, objects);
    const args = ['upgrade', '-n', namespace, 'shop', release.chart, `--set=version=helm-${run}`];
    return { ...ours, helm: (await peers.run('helm', args)).ms };
  });
  return {
    what: `Upgrade a chart of ${whole(objects)} objects, preview included`,
    ...timings(runs),
    peers: { helm: runs.map(({ helm }) => helm) },
    target: { ratio: 2 },
  };
}

export const releases: Scenario = async (bench) =>
  figureTable([...(await list(bench)), await upgrade(bench)]);
