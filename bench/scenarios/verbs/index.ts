import { amount, holdCell, median, whole, type Table } from '../../report';
import { repeat, type Bench, type Scenario } from '../../scenario';
import { Distance } from '../../tools/distance';
import type { Timed } from '../../tools/host';
import { expand, row } from '../../tools/sidebar';
import { AGENT_SETTINGS, AGENT_TOOLS, AGENT_WRITES, connectAgent } from './agent';
import { callsOn, type Call } from './calls';
import { ENTRIES, timeEntry, timeSearch } from './menus';
import { createShop, defineArgoApplications, type Shop } from './shop';
import { toolCallsOn } from './tools';

const ROUND_TRIP_MS = 100;

interface Samples {
  readonly ours: Timed[];
  readonly peer: number[];
}

/** By the row's name. */
type Column = Map<string, Samples>;

interface Setting {
  readonly shop: Shop;
  readonly server: string;
  readonly rounds: number;
}

let turns = 0;

/** A window that is connected, and has applied the shop's application to both environments. Gives its folder. */
async function openWindow({ editor, peers }: Bench, { shop, server }: Setting): Promise<string> {
  const { namespace, source, environments } = shop;
  const folder = await editor.freshWindow({
    ...AGENT_SETTINGS,
    'kubeops.host': server,
    'kubeops.namespaces': [namespace],
    'kubeops.helm.path': peers.path('helm'),
    'kubeops.prometheus': `${namespace}/prometheus:9090`,
    'kubeops.actions': { Echo: { local: ['echo', '${name}'], readOnly: true } },
    'kubeops.applications': { [namespace]: { source, environments } },
  });
  for (const environment of Object.keys(environments))
    await editor.command('kubeops.applyApplication', { application: namespace, environment });
  // kubectl caches by address.
  await peers.kubectl(['--server', server, 'explain', 'configmap']);
  return folder;
}

async function prepared<T>([, , , around]: Call, time: () => Promise<T>): Promise<T> {
  await around?.before?.();
  const timed = await time();
  await around?.after?.();
  return timed;
}

function timePeer({ peers }: Bench, { shop, server }: Setting, line: string) {
  const [program, ...args] = line.split(' ');
  const namespace = `--namespace=${shop.namespace}`;
  return program === 'helm'
    ? peers.run('helm', [namespace, `--kube-apiserver=${server}`, ...args])
    : peers.kubectl([namespace, `--server=${server}`, ...args]);
}

async function measure(bench: Bench, setting: Setting): Promise<Column> {
  const { editor } = bench;
  const { shop, rounds } = setting;
  const column: Column = new Map();
  const samplesOf = (name: string) => {
    const samples = column.get(name) ?? { ours: [], peer: [] };
    column.set(name, samples);
    return samples;
  };
  const folder = await openWindow(bench, setting);
  const nextCalls = () => [...callsOn(shop, ++turns), ...toolCallsOn(bench, shop, turns)];
  for (let round = 0; round < rounds; round++) {
    for (const call of nextCalls()) {
      const [id, args] = call;
      samplesOf(`\`${id}\``).ours.push(await prepared(call, () => editor.timeCommand(id, args)));
    }
    for (const call of nextCalls()) {
      const [id, , line] = call;
      if (!line) continue;
      samplesOf(`\`${id}\``).peer.push(
        (await prepared(call, () => timePeer(bench, setting, line))).ms,
      );
    }
  }

  const agent = await connectAgent(editor, folder);
  try {
    for (const [id, args] of callsOn(shop, turns).filter(([id]) => AGENT_TOOLS.includes(id))) {
      const { ours, peer } = samplesOf(`Agent: \`${id}\``);
      ours.push(...(await repeat(rounds, () => agent.time(id, args))));
      peer.push(...samplesOf(`\`${id}\``).peer);
    }
    for (let round = 0; round < rounds; round++)
      for (const [id, args] of callsOn(shop, ++turns).filter(([id]) => AGENT_WRITES.includes(id)))
        samplesOf(`Agent: \`${id}\`, reviewed`).ours.push(await agent.timeWrite(id, args));
  } finally {
    await agent.close();
  }

  await expand(editor.page, 'default', shop.namespace, 'Deployments');
  // The editor does not tell a command its row while that is redrawn, as it is when its health comes.
  await row(editor.page, 'api').waitFor();
  await editor.untilIdle();
  for (const [entry, shownIn] of Object.entries(ENTRIES)) {
    const choose = () => timeEntry(editor.page, 'api', entry, shownIn(editor.page));
    samplesOf(`Menu: ${entry}`).ours.push(await editor.observe(choose));
    await editor.command('workbench.action.closeAllEditors');
  }
  const search = () => timeSearch(editor, 'other-00000');
  samplesOf('Palette: Go to Resource…').ours.push(await editor.observe(search));
  return column;
}

function cell({ ours, peer }: Samples): string {
  const time = median(ours.map(({ ms }) => ms));
  const ratio = peer.length > 0 ? ` (${(time / median(peer)).toFixed(2)} ×)` : '';
  return amount(time, 'ms') + ratio;
}

function tableOf(columns: Readonly<Record<string, Column>>): Table {
  const all = Object.values(columns);
  const rows = [...(all[0]?.keys() ?? [])].map((name) => {
    const samples = all.flatMap((column) => column.get(name) ?? []);
    const holds = samples.map(({ ours }) => median(ours.map(({ hold }) => hold)));
    return [name, ...samples.map(cell), holdCell(Math.max(...holds))];
  });
  return [['Command', ...Object.keys(columns), 'Longest hold'], ...rows];
}

export const verbs: Scenario = async (bench) => {
  const { api, runs } = bench;
  const [few, many] = [bench.size(3), bench.size(500)];
  await defineArgoApplications(bench);
  const near = { server: api.server, rounds: runs };
  const small = await measure(bench, { ...near, shop: await createShop(bench, few) });
  const shop = await createShop(bench, many);
  const large = await measure(bench, { ...near, shop });
  const distance = await new Distance(new URL(api.server), ROUND_TRIP_MS).listen();
  const far = await measure(bench, { shop, server: distance.url, rounds: 1 }).finally(() =>
    distance.close(),
  );
  return tableOf({
    [`Among ${whole(few)}`]: small,
    [`Among ${whole(many)}`]: large,
    [`The same at ${ROUND_TRIP_MS} ms`]: far,
  });
};
