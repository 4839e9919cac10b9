/** `npm run bench -- [scenario...] [--runs N] [--scale F] [--profile] [--write]`: see docs/performance.md. */
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { availableParallelism, cpus, loadavg, tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { installEditor } from '../scripts/editor/browser';
import { packageExtension } from '../scripts/editor/vsix';
import { installWithBridge } from '../scripts/editor/window';
import { ROOT } from '../scripts/machine/paths';
import { interruption, main, whenAborted } from '../scripts/machine/processes';
import { CODE_SERVER } from '../scripts/machine/programs';
import { startSandbox } from '../scripts/sandbox/index';
import { filesOf } from '../scripts/sandbox/layout';
import { leaveInactiveAtStart } from './tools/inactive';
import { parseOptions, type Options } from './options';
import { markdown, withTable } from './report';
import type { Bench, Scenario } from './scenario';
import { activation } from './scenarios/activation';
import { apply } from './scenarios/apply';
import { around } from './scenarios/around';
import { chart } from './scenarios/chart';
import { crowd } from './scenarios/crowd';
import { drain } from './scenarios/drain';
import { far } from './scenarios/far';
import { flood } from './scenarios/flood';
import { launch } from './scenarios/launch';
import { logs } from './scenarios/logs';
import { pages } from './scenarios/pages';
import { problems } from './scenarios/problems';
import { read } from './scenarios/read';
import { releases } from './scenarios/releases';
import { save } from './scenarios/save';
import { soak } from './scenarios/soak';
import { status } from './scenarios/status';
import { sync } from './scenarios/sync';
import { transfer } from './scenarios/transfer';
import { tree } from './scenarios/tree';
import { typing } from './scenarios/typing';
import { undo } from './scenarios/undo';
import { validate } from './scenarios/validate';
import { verbs } from './scenarios/verbs';
import { Api } from './tools/api';
import { sweep } from './tools/fixtures';
import { MeasuredEditor } from './tools/host';
import { Peers, PEERS } from './tools/peers';

/** A sandbox that is running already. Only that one needs sweeping at the end: our own is thrown away. */
const BORROWED = process.env.KUBEOPS_SANDBOX;

const PAGE = join(ROOT, 'docs/performance.md');

/** The drain comes before any other that runs pods, and those that burden the API server last. */
const SCENARIOS: Record<string, Scenario> = {
  activation,
  read,
  save,
  drain,
  transfer,
  launch,
  sync,
  logs,
  flood,
  soak,
  undo,
  apply,
  validate,
  status,
  far,
  releases,
  verbs,
  around,
  pages,
  problems,
  tree,
  crowd,
  typing,
  chart,
};

/** What to do at the end, latest first. */
const cleanUps: (() => unknown)[] = [];

async function useSandbox(): Promise<string> {
  if (BORROWED) return BORROWED;
  const { folder, stop } = await startSandbox();
  cleanUps.unshift(stop);
  return folder;
}

async function setUp({ runs, scale, profile }: Options): Promise<Bench> {
  await installEditor();
  const folder = await mkdtemp(join(tmpdir(), 'kubeops-bench-'));
  cleanUps.unshift(() => rm(folder, { recursive: true, force: true, maxRetries: 5 }));
  const sandbox = await useSandbox();
  const { kubeconfig } = filesOf(sandbox);
  const peers = new Peers(join(folder, 'peers'), kubeconfig);
  await peers.install();

  const api = new Api(sandbox);
  cleanUps.unshift(() => api.close());
  if (BORROWED) cleanUps.unshift(() => sweep(api));

  const vsix = await packageExtension(folder, { debug: profile });
  const extensions = await installWithBridge(vsix, folder);
  await leaveInactiveAtStart(extensions);
  const home = join(folder, 'editor');
  await mkdir(home);
  const editor = new MeasuredEditor();
  cleanUps.unshift(() => editor.close());
  await editor.launch({ home, extensions, env: { KUBECONFIG: kubeconfig } });
  const size = (full: number) => Math.ceil(full * scale);
  return { sandbox, vsix, api, editor, peers, runs, size };
}

function describeRun({ runs, scale }: Options): string {
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model ?? 'an unknown CPU'}`;
  const programs = [CODE_SERVER, ...Object.values(PEERS)].map(
    ({ name, version }) => `${name} ${version}`,
  );
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `Medians of ${runs} at scale ${scale}, on ${machine} with ${memory}: ${programs.join(', ')}.`;
}

async function tableOf(name: string, scenario: Scenario, bench: Bench, { write }: Options) {
  const table = await markdown(await scenario(bench));
  if (write) await writeFile(PAGE, withTable(await readFile(PAGE, 'utf8'), name, table));
  return table;
}

async function runScenarios(bench: Bench, options: Options, signal: AbortSignal): Promise<void> {
  console.log(`\n${describeRun(options)} The load average is ${loadavg()[0]?.toFixed(1) ?? ''}.`);
  for (const [name, scenario] of Object.entries(SCENARIOS)) {
    if (!options.scenarios.includes(name) || signal.aborted) continue;
    const started = Date.now();
    await sweep(bench.api);
    if (options.profile) bench.editor.profileAs = name;
    const result = await tableOf(name, scenario, bench, options).catch(async (error: unknown) => {
      process.exitCode = 1;
      await bench.editor.savePicture(name).catch(() => undefined);
      return `It failed. ${String(error)}`;
    });
    console.log(`\n## ${name} (${Math.round((Date.now() - started) / 1000)} s)\n\n${result}`);
  }
}

main(async () => {
  const options = parseOptions(process.argv.slice(2), Object.keys(SCENARIOS));
  const interrupted = interruption();
  try {
    const bench = await setUp(options);
    await Promise.race([runScenarios(bench, options, interrupted), whenAborted(interrupted)]);
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
  if (interrupted.aborted) throw new Error('The benchmark was interrupted.');
});
