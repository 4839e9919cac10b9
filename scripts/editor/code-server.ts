import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { ended, output } from '../machine/processes';
import { CODE_SERVER, prefixOf, programOf, type CondaBundle } from '../machine/programs';

/** Runs its arguments, and kills their process group when the owner lets go of stdin, or dies. */
const UNTIL_STDIN_CLOSES = 'exec 3<&0; (read -r _ <&3; kill -KILL 0) >/dev/null & exec "$@"';

/** Keeps a throwaway editor off the network, and its own first-run pages out of the way. */
export const QUIET_SETTINGS = {
  'chat.disableAIFeatures': true,
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'files.autoSave': 'off',
  'git.openRepositoryInParentFolders': 'never',
  'remote.autoForwardPorts': false,
  'telemetry.telemetryLevel': 'off',
  'typescript.disableAutomaticTypeAcquisition': true,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
};

/** The two folders that hold everything an editor keeps. */
export interface Profile {
  userData: string;
  extensions: string;
}

export interface CodeServer {
  /** `localhost:<port>`. Webviews need a secure context, which that name is. */
  authority: string;
  stop: () => Promise<void>;
}

export function profileFlags({ userData, extensions }: Profile): string[] {
  return [`--user-data-dir=${userData}`, `--extensions-dir=${extensions}`];
}

export async function writeSettings({ userData }: Profile, settings: object): Promise<void> {
  // A browser's window reads settings of machine scope from the second file only.
  for (const scope of ['User', 'Machine']) {
    await mkdir(join(userData, scope), { recursive: true });
    await writeFile(join(userData, scope, 'settings.json'), JSON.stringify(settings, null, 2));
  }
}

/** For its Node, and not for bin/code-server: that wrapper splits arguments at spaces. */
function argumentsFor(profile: Profile, bundle = CODE_SERVER): string[] {
  return [
    join(prefixOf(bundle), 'share/code-server/out/node/entry.js'),
    ...profileFlags(profile),
    `--config=${join(profile.userData, 'code-server.yaml')}`,
  ];
}

export async function installExtension(profile: Profile, vsix: string): Promise<void> {
  await output(programOf(CODE_SERVER, 'node'), [
    ...argumentsFor(profile),
    `--install-extension=${vsix}`,
  ]);
}

export interface ServerOptions {
  env: NodeJS.ProcessEnv;
  workspaceTrust?: boolean;
  password?: string;
  bundle?: CondaBundle;
}

/** Serves VS Code on a free port of loopback. */
export async function startCodeServer(
  profile: Profile,
  { env, workspaceTrust = false, password, bundle = CODE_SERVER }: ServerOptions,
): Promise<CodeServer> {
  const flags = [
    '--bind-addr=127.0.0.1:0',
    `--auth=${password ? 'password' : 'none'}`,
    `--session-socket=${join(profile.userData, 'session.sock')}`,
    ...['telemetry', 'update-check'].map((feature) => `--disable-${feature}`),
    // A forwarded port is opened through the proxy, which must not be open to every local user.
    ...(password ? [] : ['--disable-proxy']),
    ...(workspaceTrust ? [] : ['--disable-workspace-trust']),
  ];
  const command = [programOf(bundle, 'node'), ...argumentsFor(profile, bundle), ...flags];
  // Given the password itself, code-server runs Argon2 for every file that it serves, and pages stay
  // blank for many seconds. A long random password needs no slow hash.
  const hashed = password && createHash('sha256').update(password).digest('hex');
  const server = spawn('/bin/sh', ['-c', UNTIL_STDIN_CLOSES, 'sh', ...command], {
    // Other users can read a command line, and not an environment.
    env: { ...env, PASSWORD: undefined, HASHED_PASSWORD: hashed, EXTENSIONS_GALLERY: '{}' },
    stdio: ['pipe', 'pipe', 'ignore'],
    // Its own process group, so that its extension hosts can be ended with it.
    detached: true,
  });
  const stop = async () => {
    server.stdin.destroy();
    await ended(server);
  };

  const said: string[] = [];
  for await (const line of createInterface(server.stdout)) {
    said.push(line);
    const port = /listening on http:\/\/[\d.]+:(\d+)/.exec(line)?.[1];
    if (!port) continue;
    setImmediate(() => server.stdout.resume());
    return { authority: `localhost:${port}`, stop };
  }
  throw new Error(`code-server did not start.\n${said.join('\n')}`);
}
