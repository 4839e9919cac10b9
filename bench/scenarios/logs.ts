import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator } from 'playwright-core';
import { figureTable, timings, whole } from '../report';
import { repeat, type Bench, type Scenario } from '../scenario';
import { countCpu } from '../tools/cpu';
import { collection, createNamespace, numbered, podSpec } from '../tools/fixtures';

declare function requestAnimationFrame(callback: () => void): void;

/** A kubelet rotates a log at 10 MiB and serves only the newest file. This many lines just fit. */
const LINES_PER_POD = 100_000;
const SELECTOR = 'app=talker';
const PATIENCE_MS = 120_000;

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

/** Starts to watch the page's frames, and gives a way to ask for the longest gap between two. */
async function watchFrames(status: Locator): Promise<() => Promise<number>> {
  const frames = await status.evaluateHandle(() => {
    const seen = { last: performance.now(), longestGap: 0 };
    const onFrame = () => {
      seen.longestGap = Math.max(seen.longestGap, performance.now() - seen.last);
      seen.last = performance.now();
      requestAnimationFrame(onFrame);
    };
    requestAnimationFrame(onFrame);
    return seen;
  });
  return () => frames.evaluate(({ longestGap }) => longestGap);
}

/** The view's status line counts the lines that it keeps and those that it has dropped. */
async function untilViewHas(status: Locator, lines: number): Promise<void> {
  const counters = status.locator('.counts, .dropped');
  let taken = 0;
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline;) {
    const texts = await counters.allTextContents();
    taken = texts.reduce((sum, text) => sum + Number(text.replace(/\D/g, '')), 0);
    if (taken >= lines) return;
    await sleep(100);
  }
  throw new Error(`The log view took ${taken} of ${lines} lines.`);
}

async function showInEditor({ editor }: Bench, namespace: string, lines: number) {
  const timed = await editor.observe(async () => {
    const cpu = countCpu(await editor.hostPid());
    const started = performance.now();
    const args = { labelSelector: SELECTOR, namespace, tailLines: lines };
    await editor.command('kubeops.showLogs', args);
    const view = editor.page.frameLocator('iframe.webview').frameLocator('#active-frame');
    const status = view.locator('.status');
    const longestGap = await watchFrames(status);
    await untilViewHas(status, lines);
    return { ms: performance.now() - started, cpu: cpu(), gap: await longestGap() };
  });
  await editor.command('workbench.action.closeAllEditors');
  return timed;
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
  // A run takes most of a minute, so there are a third as many as elsewhere.
  const times = Math.ceil(bench.runs / 3);
  // To follow, stern needs a watch with no resource version, which the sandbox's etcd is too old for.
  const runs = await repeat(times, async () => ({
    kubectl: await peers.untilLines('kubectl', [...follow, all], lines),
    stern: await peers.untilLines('stern', [...these, '--no-follow', all], lines),
    ...(await showInEditor(bench, namespace, lines)),
  }));
  return figureTable([
    {
      what: `Follow ${whole(lines)} lines, ${whole(each)} from each pod`,
      ...timings(runs),
      peers: { kubectl: runs.map(({ kubectl }) => kubectl), stern: runs.map(({ stern }) => stern) },
      target: { ratio: 1.2 },
    },
    { what: 'Lines a second', unit: 'count', ours: runs.map(({ ms }) => (lines / ms) * 1000) },
    { what: "The longest gap between the view's frames", ours: runs.map(({ gap }) => gap) },
    { what: 'CPU time of the cluster', ours: runs.map(({ cpu }) => cpu.cluster) },
    { what: 'CPU time of the extension host', ours: runs.map(({ cpu }) => cpu.host) },
    { what: 'CPU time of the browser', ours: runs.map(({ cpu }) => cpu.browser) },
  ]);
};
