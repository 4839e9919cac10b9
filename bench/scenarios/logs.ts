import { figureTable, timings, whole } from '../report';
import { repeat, type Bench, type Scenario } from '../scenario';
import { countCpu } from '../tools/cpu';
import { collection, createNamespace, numbered, podSpec } from '../tools/fixtures';
import { gapsUntil, webview } from '../tools/webviews';

/** A kubelet rotates a log at 10 MiB and serves only the newest file. This many lines just fit. */
const LINES_PER_POD = 100_000;
const SELECTOR = 'app=talker';
const LOOK_EVERY_MS = 50;

function talker(name: string, lines: number) {
  const line = 'INFO GET /api/orders/%06d 200 in 12 ms for customer 42';
  const print = `awk 'BEGIN { for (n = 0; n < ${lines}; n++) printf "${line}\\n", n }'`;
  const spec = podSpec(`${print}; touch /tmp/said; exec sleep 86400`);
  const exec = { command: ['test', '-e', '/tmp/said'] };
  return {
    metadata: { name, labels: { app: 'talker' } },
    spec: {
      ...spec,
      containers: spec.containers.map((container) => ({
        ...container,
        startupProbe: { exec, periodSeconds: 1, failureThreshold: 120 },
      })),
    },
  };
}

async function showInEditor({ editor }: Bench, namespace: string, lines: number) {
  const timed = await editor.observe(async () => {
    const cpu = countCpu(await editor.hostPid());
    const started = performance.now();
    const args = { labelSelector: SELECTOR, namespace, tailLines: lines };
    await editor.command('kubeops.showLogs', args);

    const gaps = await gapsUntil(webview(editor.page).locator('.status'), lines, LOOK_EVERY_MS);
    return { ms: performance.now() - started, cpu: cpu(), gaps };
  });
  const exported = await editor.observe(() => exportLines(editor));
  await editor.command('workbench.action.revertAndCloseActiveEditor');
  await editor.command('workbench.action.closeAllEditors');
  return { ...timed, exported };
}

/** From the click until an editor has the lines that the view has kept. */
async function exportLines(editor: Bench['editor']) {
  const opening = editor.evaluate(
    ({ window }) =>
      new Promise<{ at: number; lines: number }>((resolve) => {
        const listening = window.onDidChangeActiveTextEditor((shown) => {
          if (shown?.document.languageId !== 'log') return;
          listening.dispose();
          resolve({ at: Date.now(), lines: shown.document.lineCount - 1 });
        });
      }),
  );
  const button = webview(editor.page).getByRole('button', { name: 'Open as Text Document' });
  await button.hover();
  const clicked = Date.now();
  await button.click();
  const { at, lines } = await opening;
  return { ms: at - clicked, lines };
}

export const logs: Scenario = async (bench) => {
  const { api, editor, peers } = bench;
  const namespace = await createNamespace(api);
  const wanted = bench.size(1_000_000);
  const pods = numbered('talker', Math.ceil(wanted / LINES_PER_POD));
  const each = Math.ceil(wanted / pods.length);
  const lines = each * pods.length;
  await api.create(
    collection(namespace, 'pods'),
    pods.map((name) => talker(name, each)),
  );
  await editor.freshWindow();
  await editor.command('kubeops.listClusters', {});
  const these = ['-n', namespace, '-l', SELECTOR];
  await peers.kubectl(['wait', 'pods', ...these, '--for=condition=Ready', '--timeout=120s']);

  const follow = ['logs', ...these, '-f', '--tail=-1', '--prefix'];
  const all = `--max-log-requests=${pods.length}`;

  // To follow, stern needs a watch with no resource version, which the sandbox's etcd is too old for.
  const runs = await repeat(bench.runs, async () => ({
    kubectl: await peers.untilLines('kubectl', [...follow, all], lines),
    stern: await peers.untilLines('stern', [...these, '--no-follow', all], lines),
    ...(await editor.untraced(() => showInEditor(bench, namespace, lines))),
  }));
  return figureTable([
    {
      what: `Follow ${whole(lines)} lines, ${whole(each)} from each pod`,
      ...timings(runs),
      peers: { kubectl: runs.map(({ kubectl }) => kubectl), stern: runs.map(({ stern }) => stern) },
      target: { ratio: 1.1 },
    },
    { what: 'Lines a second', unit: 'count', ours: runs.map(({ ms }) => (lines / ms) * 1000) },
    {
      what: 'The longest stall of the view',
      ours: runs.map(({ gaps }) => Math.max(...gaps)),
    },
    {
      what: `Open the last ${whole(runs[0]?.exported.lines ?? 0)} lines as a text document`,
      ...timings(runs.map(({ exported }) => exported)),
    },
    { what: 'CPU time of the cluster', ours: runs.map(({ cpu }) => cpu.cluster) },
    { what: 'CPU time of the extension host', ours: runs.map(({ cpu }) => cpu.host) },
    { what: 'CPU time of the browser', ours: runs.map(({ cpu }) => cpu.browser) },
  ]);
};
