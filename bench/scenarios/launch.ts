import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { retry } from '../../scripts/machine/processes';
import { figureTable } from '../report';
import { expectCount, repeat, type Bench, type Scenario } from '../scenario';
import { collection, createNamespace, deployment, numbered, podSpec } from '../tools/fixtures';

const SERVICES = numbered('backend', 3);

async function createWorkload({ api }: Bench): Promise<string> {
  const namespace = await createNamespace(api);
  const data = Object.fromEntries([
    ...numbered('setting', 96).map((name) => [name, 'on'] as const),
    ...SERVICES.map((name) => [name, `http://${name}/api`] as const),
  ]);
  const metadata = { name: 'settings' };
  await api.create(collection(namespace, 'configmaps'), [{ metadata, data }]);
  await api.create(collection(namespace, 'secrets'), [{ metadata, stringData: { WORD: 'x' } }]);
  await api.create(
    collection(namespace, 'services'),
    SERVICES.map((name) => ({
      metadata: { name },
      spec: { selector: { app: 'web' }, ports: [{ port: 80 }] },
    })),
  );
  const spec = podSpec('exec sleep 86400');
  const containers = spec.containers.map((container) => ({
    ...container,
    envFrom: [{ configMapRef: metadata }, { secretRef: metadata }],
    volumeMounts: [{ ...metadata, mountPath: '/etc/web' }],
  }));
  const volumes = [{ ...metadata, configMap: metadata }];
  const deployments = collection(namespace, 'deployments');
  await api.create(deployments, [deployment('web', 1, { ...spec, containers, volumes })]);
  await retry(async () => {
    const stored = await api.send('GET', `${deployments}/web`);
    expectCount('ready workloads', stored.match(/"readyReplicas":1/g)?.length, 1);
  });
  return namespace;
}

/** From F5 until the debugger is started, with how many variables then lead to a forward. */
function timeLaunch({ editor }: Bench, configuration: object) {
  return editor.observe(() =>
    editor.evaluate(async ({ debug, workspace }, given) => {
      const started = performance.now();
      let result = { ms: NaN, forwarded: 0 };
      const tracking = debug.registerDebugAdapterTrackerFactory('*', {
        createDebugAdapterTracker({ parentSession, configuration: { env = {} } }) {
          const forwarded = JSON.stringify(env).match(/http:\/\/127/g)?.length ?? 0;
          if (!parentSession) result = { ms: performance.now() - started, forwarded };
          return undefined;
        },
      });
      const ended = new Promise((resolve) => {
        const listening = debug.onDidTerminateDebugSession(({ parentSession }) => {
          if (!parentSession) resolve(listening.dispose());
        });
      });
      const launch = { type: 'node', request: 'launch', name: 'web', ...given };
      if (await debug.startDebugging(workspace.workspaceFolders?.[0], launch)) await ended;
      tracking.dispose();
      return result;
    }, configuration),
  );
}

export const launch: Scenario = async (bench) => {
  const namespace = await createWorkload(bench);
  const program = join(await bench.editor.freshWindow(), 'main.js');
  await writeFile(program, '');
  const keyed = { program, kubeops: { kind: 'deploy', name: `${namespace}/web` } };
  // The first launch of all loads the debugger, and the first with the key asks for consent.
  await timeLaunch(bench, { program });
  const allow = bench.editor.page.getByRole('button', { name: 'Allow' }).click();
  await Promise.all([timeLaunch(bench, keyed), allow]);

  const added = async () => {
    const plain = await timeLaunch(bench, { program });
    const { ms, hold, forwarded } = await timeLaunch(bench, keyed);
    expectCount('rewritten addresses', forwarded, SERVICES.length);
    return { ms: ms - plain.ms, hold };
  };
  const runs = await repeat(bench.runs, async () => {
    await bench.editor.reload();
    await timeLaunch(bench, { program });
    return { first: await added(), later: await added() };
  });
  const figure = (what: string, which: 'first' | 'later') => ({
    what,
    ours: runs.map((run) => run[which].ms),
    holds: runs.map((run) => run[which].hold),
    target: { atMost: 1000 },
  });
  return figureTable([
    figure('What the key adds to the first F5 in a window', 'first'),
    figure('What it adds to a later one', 'later'),
  ]);
};
