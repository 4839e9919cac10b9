import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { figureTable, timings, whole, type Figure } from '../report';
import { expectCount, repeat, type Bench, type Scenario } from '../scenario';
import { Audit } from '../tools/audit';
import { collection, configMap, createNamespace, numbered, writeEach } from '../tools/fixtures';
import { expectText, row } from '../tools/sidebar';

const SHOP = { application: 'shop', environment: 'dev' };
/** Requests that an edit causes after its row has changed count as well. */
const AFTERMATH_MS = 1000;

interface Deployed {
  readonly source: string;
  readonly namespace: string;
}

const configMaps = (count: number) => numbered('settings', count).map((name) => configMap(name));

/** Makes the application's files, one for each member, and applies them. */
async function grow({ editor }: Bench, { source }: Deployed, count: number): Promise<void> {
  await writeEach(source, configMaps(count));
  await editor.timeCommand('applyApplication', SHOP);
}

async function timeStatus({ editor }: Bench, count: number) {
  const timed = await editor.observe(() =>
    editor.evaluate(async ({ commands }, shop) => {
      const started = performance.now();
      const { objects } = await commands.executeCommand<{ objects: { state: string }[] }>(
        'kubeops.applicationStatus',
        shop,
      );
      const ms = performance.now() - started;
      return { ms, inSync: objects.filter(({ state }) => state === 'inSync').length };
    }, SHOP),
  );
  expectCount('members in sync', timed.inSync, count);
  return timed;
}

async function asking(bench: Bench, deployed: Deployed, count: number): Promise<Figure[]> {
  await grow(bench, deployed, count);
  const first = await timeStatus(bench, count);
  const diff = ['diff', '--server-side', '-n', deployed.namespace, '-f', deployed.source];
  const runs = await repeat(bench.runs, async () => ({
    kubectl: await bench.peers.kubectl(diff),
    ours: await timeStatus(bench, count),
  }));
  const peers = { kubectl: runs.map(({ kubectl }) => kubectl.ms) };
  return [
    { what: `Status of an application of ${whole(count)} files`, ...timings([first]), peers },
    {
      what: 'The same, asked again',
      ...timings(runs.map(({ ours }) => ours)),
      peers,
      target: { ratio: 0.15 },
    },
  ];
}

async function following(bench: Bench, deployed: Deployed, count: number): Promise<Figure[]> {
  const { api, editor, sandbox } = bench;
  const { page } = editor;
  await grow(bench, deployed, count);
  await editor.command('kubeops.applications.focus');
  const settled = await expectText(page, 'in sync');
  await row(page, SHOP.application).click();
  await settled();
  await sleep(AFTERMATH_MS);

  const names = numbered('settings', bench.runs);
  const runs = await repeat(bench.runs, async (run) => {
    const path = `${collection(deployed.namespace, 'configmaps')}/${names[run] ?? ''}`;
    const audit = new Audit(sandbox);
    const timed = await editor.observe(async () => {
      const found = await expectText(page, `${run + 1} differ`);
      const edited = Date.now();
      await api.send('PATCH', path, { data: { version: 'edited' } });
      return { ms: (await found()).shown - edited };
    });
    await sleep(AFTERMATH_MS);
    return { ...timed, requests: (await audit.events()).length };
  });
  return [
    {
      what: `One outside edit among ${whole(count)} members, until the row shows it`,
      ...timings(runs),
      target: { atMost: 1000 },
    },
    {
      what: 'Requests for that edit',
      unit: 'count',
      ours: runs.map(({ requests }) => requests),
      target: { atMost: 5 },
    },
  ];
}

export const status: Scenario = async (bench) => {
  const { api, editor, size } = bench;
  const namespace = await createNamespace(api);
  const shop = { source: 'shop', environments: { [SHOP.environment]: { namespace } } };
  const folder = await editor.freshWindow({ 'kubeops.applications': { [SHOP.application]: shop } });
  const deployed = { source: join(folder, shop.source), namespace };
  return figureTable([
    ...(await asking(bench, deployed, size(1000))),
    ...(await following(bench, deployed, size(2000))),
  ]);
};
