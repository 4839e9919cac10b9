import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { devNull, homedir, tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import {
  installExtension,
  QUIET_SETTINGS,
  startCodeServer,
  writeSettings,
  type Profile,
} from './editor/code-server';
import { openDesktop } from './editor/desktop';
import { serveLoginLink } from './editor/login-link';
import { packageExtension } from './editor/vsix';
import { findOnPath, interruption, main, whenAborted } from './machine/processes';
import { bundleObstacles, CODE_SERVER, installBundle } from './machine/programs';
import { applyExamples, EXAMPLES, installHelm, KUBECTL } from './sandbox/examples';
import { sandboxObstacles, startSandbox } from './sandbox/index';
import { IMAGES } from './sandbox/layout';

/** What to do at the end, latest first. */
const cleanUps: (() => Promise<void>)[] = [];

function hasOwnCluster(): boolean {
  const { KUBE_CONFIG_PATH, KUBECONFIG, K8S_AUTH_KUBECONFIG, K8S_AUTH_HOST } = process.env;
  const paths =
    [K8S_AUTH_KUBECONFIG, KUBE_CONFIG_PATH, KUBECONFIG].find(Boolean) ??
    join(homedir(), '.kube/config');
  return Boolean(K8S_AUTH_HOST) || paths.split(delimiter).some((path) => existsSync(path));
}

async function wantsSandbox(): Promise<boolean> {
  if (parseArgs({ options: { sandbox: { type: 'boolean' } } }).values.sandbox) return true;
  if (hasOwnCluster()) return false;
  const obstacles = await sandboxObstacles();
  if (obstacles.length > 0)
    console.log(`You have no kubeconfig, and ${obstacles.join('; ')}. Starting with no cluster.`);
  return obstacles.length === 0;
}

interface Setup {
  env: NodeJS.ProcessEnv;
  settings?: object;
}

/** Starts a sandbox that runs the examples, for an editor that knows no other cluster. */
async function startShop(): Promise<Setup> {
  const helm = await installHelm();
  const { kubeconfig, stop } = await startSandbox();
  cleanUps.unshift(stop);
  await applyExamples(kubeconfig);
  console.log(
    `The example runs in the namespace "shop". The sandbox's kubeconfig is ${kubeconfig}`,
  );
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(K8S_AUTH_|KUBE_CONFIG_PATH$|KUBERNETES_SERVICE_)/.test(name),
  );
  const PATH = [dirname(helm), dirname(KUBECTL), process.env.PATH].join(delimiter);
  return {
    // With a kubeconfig here, the sandbox would also be the cluster `default`.
    // VSCODE_CLI keeps the editor from laying a login shell's variables over these.
    env: { ...Object.fromEntries(inherited), PATH, KUBECONFIG: devNull, VSCODE_CLI: '1' },
    settings: {
      // The examples name this alias, so they cannot change a cluster of the user's.
      'kubeops.clusters': {
        'kubeops-sandbox': { kubeconfig, context: 'sandbox', namespace: 'shop' },
      },
      'kubeops.debug.image': IMAGES[0],
      'terminal.integrated.env.linux': { KUBECONFIG: kubeconfig },
    },
  };
}

async function serveEditor(profile: Profile, env: NodeJS.ProcessEnv): Promise<void> {
  const obstacles = bundleObstacles(CODE_SERVER);
  if (obstacles.length > 0)
    throw new Error(`VS Code's "code" is not on PATH, and ${obstacles.join('; ')}.`);
  await installBundle(CODE_SERVER);
  await installExtension(profile, await packageExtension(profile.userData));
  // The editor holds the user's kubeconfig and a terminal, and any local user can reach its port.
  const password = randomBytes(18).toString('hex');
  const { authority, stop } = await startCodeServer(profile, { env, password });
  cleanUps.unshift(stop);
  const page = new URL(`http://${authority}/`);
  page.searchParams.set('folder', EXAMPLES);
  const { link } = await serveLoginLink(page, password);
  console.log(`\nOpen ${link}\nIt logs you in to ${page.href}, whose password is its last part.`);
}

async function start(interrupted: AbortSignal): Promise<void> {
  const { env, settings }: Setup = (await wantsSandbox())
    ? await startShop()
    : { env: process.env };

  const folder = await mkdtemp(join(tmpdir(), 'kubeops-editor-'));
  cleanUps.unshift(() => rm(folder, { recursive: true, force: true, maxRetries: 5 }));
  const profile = { userData: join(folder, 'data'), extensions: join(folder, 'extensions') };
  await writeSettings(profile, {
    ...QUIET_SETTINGS,
    'workbench.startupEditor': 'readme',
    ...settings,
  });

  if (interrupted.aborted) return;
  const ends = [whenAborted(interrupted)];
  if (findOnPath('code')) {
    const { closed, stop } = await openDesktop(profile, EXAMPLES, env);
    cleanUps.unshift(stop);
    ends.push(closed);
  } else {
    await serveEditor(profile, env);
  }
  console.log('Ctrl-C removes everything that this command started.');
  await Promise.race(ends);
}

main(async () => {
  try {
    await start(interruption());
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
});
