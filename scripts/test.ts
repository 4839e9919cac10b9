import { parseArgs } from 'node:util';
import type { TestModule, Vitest } from 'vitest/node';
import { editorObstacles } from './editor/browser';
import { ROOT } from './machine/paths';
import { main, output } from './machine/processes';
import { bundleObstacles, findKubectl, HELMS } from './machine/programs';
import { wineObstacles } from './machine/wine';
import { sandboxObstacles } from './sandbox/index';

const TIERS = ['unit', 'cluster', 'windows', 'editor'];
const MOST_RUN_AGAIN = 6;

interface Tally {
  passed: number;
  failed: number;
  skipped: number;
  /** How many files were run a second time. */
  retried: number;
}

async function clusterObstacles(): Promise<string[]> {
  const { KUBEOPS_TEST_KUBECONFIG: kubeconfig, KUBEOPS_SANDBOX: sandbox } = process.env;
  if (kubeconfig) return givenClusterObstacles(kubeconfig);
  const obstacles = sandbox ? [] : await sandboxObstacles();
  if (obstacles.length === 0) return [];
  return [...obstacles, 'a disposable cluster can be named in KUBEOPS_TEST_KUBECONFIG instead'];
}

async function givenClusterObstacles(kubeconfig: string): Promise<string[]> {
  const kubectl = findKubectl();
  if (!kubectl) return ['kubectl is not on PATH'];
  return output(kubectl, [
    `--kubeconfig=${kubeconfig}`,
    'get',
    '--raw=/readyz',
    '--request-timeout=20s',
  ]).then(
    () => [],
    (error: unknown) => {
      throw new Error(`The cluster in KUBEOPS_TEST_KUBECONFIG does not answer. ${String(error)}`);
    },
  );
}

async function obstaclesOf(tier: string): Promise<string[]> {
  if (tier === 'unit') return [];
  return [
    ...(tier === 'editor' ? await editorObstacles() : []),
    ...(tier === 'windows' ? await wineObstacles() : []),
    ...(await clusterObstacles()),
    ...new Set(HELMS.flatMap(bundleObstacles)),
  ];
}

/** If its worker has crashed, the file's remaining tests never end. */
const isCutOff = (file: TestModule) => ['pending', 'queued'].includes(file.state());
const hasFailed = (file: TestModule) => !file.ok() || isCutOff(file);

/** A test that fails can leave a promise behind, whose rejection is a part of that failure. */
function isOfFailedFile(vitest: Vitest, error: unknown): boolean {
  const { VITEST_TEST_PATH: path, message } = error as {
    VITEST_TEST_PATH?: string;
    message?: string;
  };
  const files = vitest.state.getTestModules();
  if (message?.startsWith('[vitest-pool]')) return files.some(isCutOff);
  return files.some((file) => file.moduleId === path && hasFailed(file));
}

/** Gives a few files that failed on the cluster a second try. */
async function retryFailedFiles(vitest: Vitest, tally: Tally): Promise<void> {
  const failing = () => vitest.state.getTestModules().filter(hasFailed);
  const failed = failing();
  if (failed.length === 0 || failed.length > MOST_RUN_AGAIN) return;
  if (failed.some(({ project }) => project.name === 'unit')) return;

  process.exitCode = 0;
  const again = await vitest.runTestSpecifications(
    failed.map((file) => file.toTestSpecification()),
  );
  const lasting = new Set(failing().map(({ moduleId }) => moduleId));
  for (const { moduleId, relativeModuleId } of failed) {
    if (!lasting.has(moduleId))
      console.log(`WAVERED: ${relativeModuleId} failed, as shown above, and then passed.`);
  }
  tally.retried = failed.length;
  tally.failed = again.unhandledErrors.length;
}

async function runTiers(tiers: string[]): Promise<Tally> {
  const tally = { passed: 0, failed: 0, skipped: 0, retried: 0 };
  if (tiers.length === 0) return tally;

  const { createVitest } = await import('vitest/node');
  const vitest = await createVitest('test', {
    root: ROOT,
    watch: false,
    project: tiers.map((tier) => `${tier}*`),
  });
  try {
    const { unhandledErrors } = await vitest.start();
    tally.failed = unhandledErrors.length;
    if (unhandledErrors.every((error) => isOfFailedFile(vitest, error)))
      await retryFailedFiles(vitest, tally);
  } finally {
    await vitest.close();
  }

  for (const file of vitest.state.getTestModules()) {
    const states = [...file.children.allTests()].map((test) => test.result().state);
    for (const state of states) tally[state === 'pending' ? 'failed' : state]++;
    // A file can fail with no failed test: it did not load, or a hook threw.
    if (hasFailed(file) && !states.includes('failed')) tally.failed++;
  }

  return tally;
}

main(async () => {
  const { positionals } = parseArgs({ allowPositionals: true });
  const unknown = positionals.find((name) => !TIERS.includes(name));
  if (unknown) throw new Error(`There is no tier "${unknown}". The tiers are ${TIERS.join(', ')}.`);

  const runnable: string[] = [];
  const skips: string[] = [];
  for (const tier of positionals.length > 0 ? positionals : TIERS) {
    const obstacles = await obstaclesOf(tier);
    if (obstacles.length === 0) runnable.push(tier);
    else skips.push(`Skipped the ${tier} tier: ${obstacles.join('; ')}.`);
  }

  const tally = await runTiers(runnable);
  for (const skip of skips) console.log(skip);
  if (process.env.CI === 'true' && skips.length > 0) {
    console.log('With CI=true, a skipped tier counts as a failure.');
    tally.failed += skips.length;
  }
  if (tally.skipped > 0) console.log(`${tally.skipped} tests were skipped.`);
  const files = tally.retried === 1 ? 'file' : 'files';
  console.log(
    `${tally.passed} passed, ${tally.failed} failed, ${tally.retried} ${files} needed a second try`,
  );
  process.exit(tally.failed > 0 ? 1 : process.exitCode);
});
