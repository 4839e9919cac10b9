import { figureTable, timings, whole } from '../report';
import { expectCount, repeat, type Bench, type Scenario } from '../scenario';
import { CHURN_PER_SECOND, churned, underChurn } from '../tools/churn';
import {
  collection,
  createNamespace,
  deployment,
  numbered,
  pendingPod,
  podSpec,
} from '../tools/fixtures';
import { activityButton, expectText, row } from '../tools/sidebar';
import { gapsFor, timeInput, webview, whenDrawn } from '../tools/webviews';

const CHURN_MS = 10_000;

const RUNNING = {
  phase: 'Running',
  conditions: [{ type: 'Ready', status: 'True' }],
  containerStatuses: [{ name: 'main', ready: true, started: true, state: { running: {} } }],
};

/** Pods that no kubelet runs, and whose status says that they are well. Gives their paths. */
async function createWellPods({ api }: Bench, namespace: string, count: number) {
  const pods = collection(namespace, 'pods');
  const names = numbered('pod', count);
  await api.create(pods, names.map(pendingPod));
  await Promise.all(
    names.map((name) =>
      api.send('PUT', `${pods}/${name}/status`, { ...pendingPod(name), status: RUNNING }),
    ),
  );
  return names.map((name) => `${pods}/${name}`);
}

/** From a command until the page that it opens has `selector`, and no text that matches `unless`. */
function timePage({ editor }: Bench, id: string, args: object, selector: string, unless?: RegExp) {
  return editor.untraced(() =>
    editor.observe(async () => {
      const started = Date.now();
      const [drawn] = await Promise.all([
        whenDrawn(editor.page, selector, unless),
        editor.command(`kubeops.${id}`, args),
      ]);
      return { ms: drawn - started };
    }),
  );
}

function openTable(bench: Bench, kind: string) {
  return timePage(bench, 'list', { kind, allNamespaces: true, interactive: true }, '.row');
}

/** Expands the cluster, and waits until Needs Attention has checked all of it. */
async function check({ editor }: Bench, faults: number): Promise<void> {
  const { page } = editor;
  const listed = await expectText(page, `${faults} problems`);
  await row(page, 'default').click();
  await listed();
  // The first problems show before the pods are listed. This shares those lists, and ends with them.
  await editor.command('kubeops.findProblems', {});
  await editor.untilIdle();
}

/** In a new window, until no part is still loading. */
async function timeOverview(bench: Bench, faults: number, isChecked: boolean) {
  const { editor } = bench;
  await editor.freshWindow({ 'kubeops.attention.automatic': isChecked });
  if (isChecked) {
    await activityButton(editor.page).click();
    await check(bench, faults);
  } else await editor.command('kubeops.listClusters', {});
  return timePage(bench, 'showOverview', {}, '.meter', /Checking…|Loading…/);
}

/** From the server's answer to the write that fails a pod, until the side bar names it. */
async function timeFault({ api, editor }: Bench, namespace: string, name: string) {
  const pods = collection(namespace, 'pods');
  await api.create(pods, [pendingPod(name)]);
  const found = await expectText(editor.page, name);
  await api.send('PATCH', `${pods}/${name}/status`, { status: { phase: 'Failed' } });
  const written = Date.now();
  const { shown } = await found();
  await api.send('DELETE', `${pods}/${name}`);
  return shown - written;
}

/** Sorts and filters the open table of pods, and then counts its frames while `change` is repeated. */
async function useTable({ editor }: Bench, change: (turn: number) => Promise<unknown>) {
  const view = webview(editor.page);
  const filter = view.locator('vscode-text-field').first();
  const sifts = [
    await timeInput(view.getByRole('columnheader', { name: 'Age' })),
    await timeInput(view.getByRole('columnheader', { name: 'Name', exact: true })),
    await timeInput(filter, 'pod-0001'),
    await timeInput(filter, ''),
  ];
  const { gaps } = await editor.untraced(() =>
    underChurn(
      change,
      gapsFor(view, CHURN_MS).then((gaps) => ({ gaps })),
    ),
  );
  return { sifts, gaps };
}

/** What the machine itself needs: a table of one namespace's pods, while only `others` change. */
async function useSmallTable(bench: Bench, namespace: string, others: readonly string[]) {
  await bench.editor.freshWindow();
  await timePage(bench, 'list', { kind: 'Pod', namespace, interactive: true }, '.row');
  await bench.editor.untilIdle();
  return useTable(bench, (turn) =>
    bench.api.send('PATCH', churned(others, turn) ?? '', {
      metadata: { annotations: { turn: `${Date.now()}` } },
    }),
  );
}

/** Opens the tree, Needs Attention and the table of all pods in a new window, and works with them. */
async function watch(
  bench: Bench,
  namespace: string,
  pods: readonly string[],
  faults: number,
  run: number,
) {
  const { api, editor } = bench;
  const { page } = editor;
  await editor.freshWindow({ 'kubeops.attention.automatic': true });
  await activityButton(page).click();
  await row(page, 'default').waitFor();
  const idle = await editor.memory();
  await check(bench, faults);

  const opened = await openTable(bench, 'Pod');
  const view = webview(page);
  await view.getByText(`${whole(pods.length)} objects`, { exact: true }).waitFor();
  const { heap, resident } = await editor.memory();
  const { sifts, gaps } = await useTable(bench, (turn) =>
    api.send('PATCH', `${churned(pods, turn) ?? ''}/status`, {
      status: { containerStatuses: [{ ...RUNNING.containerStatuses[0], restartCount: turn }] },
    }),
  );

  await page.locator('.pane-header[aria-label^="Clusters" i]').click();
  const noticed = await timeFault(bench, namespace, `fault-${run}`);
  await page.locator('.pane-header[aria-label^="Clusters" i]').click();
  return {
    ...opened,
    sifts,
    gaps,
    noticed,
    heap: heap - idle.heap,
    resident: resident - idle.resident,
  };
}

export const problems: Scenario = async (bench) => {
  const { api, editor, peers } = bench;
  const [namespaces, each, faults] = [bench.size(100), 100, bench.size(20)];
  const pods: string[] = [];
  let namespace = '';
  for (let index = 0; index < namespaces; index++) {
    namespace = await createNamespace(api);
    const spec = { ...podSpec('true'), serviceAccountName: 'missing' };
    if (index < faults)
      await api.create(collection(namespace, 'deployments'), [deployment('broken', 1, spec)]);
    pods.push(...(await createWellPods(bench, namespace, each)));
  }
  const find = () => editor.command<{ problems: unknown[] }>('kubeops.findProblems', {});
  const runs = await repeat(bench.runs, async () => {
    await editor.freshWindow();
    await editor.command('kubeops.listClusters', {});
    const found = await editor.timeCommand('findProblems', {});
    expectCount('problems', (await find()).problems.length, faults);
    return { ...found, kubectl: await peers.kubectl(['get', 'pods,deployments', '-A']) };
  });
  const floors = await repeat(bench.runs, async () => {
    await editor.freshWindow();
    await editor.command('kubeops.list', { kind: 'Node' });
    return (await openTable(bench, 'Node')).ms;
  });
  const small = await repeat(bench.runs, () =>
    useSmallTable(bench, namespace, pods.slice(0, -each)),
  );
  const watched = await repeat(bench.runs, async (run) => ({
    ...(await watch(bench, namespace, pods, faults, run)),
    kubectl: await peers.kubectl(['get', 'pods', '-A']),
  }));
  const overviews = await repeat(bench.runs, async () => ({
    ...(await timeOverview(bench, faults, true)),
    alone: await timeOverview(bench, faults, false),
    kubectl: await peers.kubectl(['get', 'pods', '-A']),
  }));
  return figureTable([
    {
      what: `Find ${faults} causes among ${whole(namespaces * each)} pods in ${namespaces} namespaces`,
      ...timings(runs),
      peers: { kubectl: runs.map(({ kubectl }) => kubectl.ms) },
      target: { ratio: 0.5 },
    },
    {
      what: 'The overview of the cluster, until it is complete',
      ...timings(overviews),
      peers: { kubectl: overviews.map(({ kubectl }) => kubectl.ms) },
      target: { ratio: 0.5 },
    },
    {
      what: 'The same before Needs Attention has checked it',
      ...timings(overviews.map(({ alone }) => alone)),
      peers: { kubectl: overviews.map(({ kubectl }) => kubectl.ms) },
    },
    {
      what: 'A new fault until its row shows',
      ours: watched.map(({ noticed }) => noticed),
      target: { atMost: 1000 },
    },
    {
      what: 'Heap with the view, the table and the tree open, above idle',
      unit: 'MB',
      ours: watched.map(({ heap }) => heap),
      target: { atMost: 60 },
    },
    {
      what: 'The same in resident memory',
      unit: 'MB',
      ours: watched.map(({ resident }) => resident),
      target: { atMost: 60 },
    },
    {
      what: 'The table of all pods until rows show',
      ...timings(watched),
      peers: { kubectl: watched.map(({ kubectl }) => kubectl.ms) },
      target: { ratio: 0.12 },
    },
    { what: 'The same for a table of two nodes', ours: floors },
    {
      what: 'The slowest of two sorts and two filters',
      ours: watched.map(({ sifts }) => Math.max(...sifts)),
      target: { atMost: 50 },
    },
    {
      what: `The same in a table of ${each} pods`,
      ours: small.map(({ sifts }) => Math.max(...sifts)),
    },
    {
      what: `The longest gap between frames at ${CHURN_PER_SECOND} changes a second`,
      ours: watched.map(({ gaps }) => Math.max(...gaps)),
      target: { atMost: 50 },
    },
    {
      what: 'The same in a table in which nothing changes',
      ours: small.map(({ gaps }) => Math.max(...gaps)),
    },
  ]);
};
