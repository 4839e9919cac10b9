import { basename } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import {
  decodeText,
  hideValues,
  isRecord,
  mergeVariables,
  OpsError,
  SECRET_MASK,
  Timer,
  variableIn,
  withDeadline,
} from '../../model';
import { describeExit, runProgram } from '../../programs';
import { jsonObject, nonEmptyText, systemCode } from '../content';
import type { ConnectionHost, ProcessEnv } from '../host';
import { parseYaml } from '../kubeconfig/yaml';
import type { Credential, LoginAttempt } from './login';
import type { ExecPlugin, ServerRoute } from '../profile';
import { readAuthority, readKeyPair } from './tls-material';

/** Long enough to find a phone and approve a login. */
const LOGIN_SECONDS = 300;
/** A plugin that runs this long, or this long after it printed a link, is waiting for a person. */
const PERSON_MS = { afterStart: 90_000, afterLink: 1500 };
const MAX_STDOUT = 2 ** 20;
const QUOTED_STDERR = 600;
const SECRET_NAME = /secret|token|password|key/i;

type Printed = Readonly<Record<string, unknown>>;

export async function runPlugin(
  plugin: ExecPlugin,
  route: ServerRoute,
  host: ConnectionHost,
  { alias, signal, onPerson }: LoginAttempt,
): Promise<Credential> {
  if (plugin.needsTerminal) {
    throw failure(
      plugin,
      'needs a terminal (interactiveMode: Always)',
      'Log in with kubectl in a terminal, and set interactiveMode to IfAvailable.',
    );
  }
  const env = mergeVariables(host.env, plugin.env, {
    KUBERNETES_EXEC_INFO: await execInfo(plugin, route),
  });
  const user = new AbortController();
  const display = host.showLogin({
    alias,
    command: basename(plugin.command),
    cancel: () => {
      onPerson();
      const hint = 'Refresh the cluster to log in.';
      user.abort(new OpsError('Cancelled', 'The login was cancelled.', { hint }));
    },
  });
  const person = new Timer<'start' | 'link'>(() => onPerson());
  person.start(PERSON_MS.afterStart, 'start');
  const print = (text: string) => {
    if (/https?:\/\//.test(text)) person.start(PERSON_MS.afterLink, 'link');
    display.print(text);
  };
  const tooLong = () => failure(plugin, `did not finish in ${LOGIN_SECONDS / 60} minutes`);
  try {
    const printed = await withDeadline(
      LOGIN_SECONDS,
      tooLong,
      AbortSignal.any([signal, user.signal]),
      (signal) => run(plugin, env, print, signal),
    );
    return await readCredential(plugin, printed);
  } finally {
    person.dispose();
    display.dispose();
  }
}

function failure(
  plugin: ExecPlugin,
  problem: string,
  hint = 'Log in with your provider, then refresh the cluster.',
): OpsError {
  return new OpsError(
    'Unauthorized',
    `The credential plugin ${plugin.command} ${problem.replace(/\.$/, '')}.`,
    { hint },
  );
}

async function execInfo(
  { apiVersion, clusterInfo }: ExecPlugin,
  route: ServerRoute,
): Promise<string> {
  const ca = clusterInfo && (await readAuthority(route.ca));
  const cluster = clusterInfo && {
    server: route.server.value,
    'tls-server-name': route.tlsServerName?.value,
    'insecure-skip-tls-verify': route.verifySsl?.value === false || undefined,
    'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
    'proxy-url': route.proxy?.value.url,
    config: clusterInfo.config ?? null,
  };
  return JSON.stringify({
    kind: 'ExecCredential',
    apiVersion,
    spec: { cluster, interactive: false },
  });
}

async function run(
  plugin: ExecPlugin,
  env: ProcessEnv,
  print: (text: string) => void,
  signal: AbortSignal,
): Promise<Printed> {
  const exit = await runProgram(plugin.command, plugin.args, {
    env,
    signal,
    limit: { bytes: MAX_STDOUT, error: () => failure(plugin, 'did not print an ExecCredential') },
    onStderr: (text) => print(hideValues(stripVTControlCharacters(text), givenSecrets(plugin))),
  }).catch((error: unknown) => {
    throw error instanceof OpsError ? error : notStarted(plugin, env, systemCode(error));
  });
  if (!exit) throw notStarted(plugin, env, 'ENOENT');
  const printed = await parsePrinted(decodeText(exit.stdout));
  if (exit.code === 0) return printed;
  const said = quotable(exit.stderr, printed, plugin);
  throw failure(plugin, [describeExit(exit), said].filter(Boolean).join(': '));
}

/** kubectl takes YAML as well as JSON. */
async function parsePrinted(text: string): Promise<Printed> {
  const printed = jsonObject(text) ?? (await parseYaml(text, 'stdout').catch(() => undefined));
  return isRecord(printed) ? printed : {};
}

function notStarted(plugin: ExecPlugin, env: ProcessEnv, code: string): OpsError {
  const searched =
    basename(plugin.command) === plugin.command
      ? ` on the PATH ${variableIn(env, 'PATH') ?? ''}`
      : '';
  const problem = code === 'ENOENT' ? `was not found${searched}` : `could not be started (${code})`;
  const hint = plugin.installHint?.trim() ?? 'Install it, or give its full path in the kubeconfig.';
  return new OpsError('InvalidConfig', `The credential plugin ${plugin.command} ${problem}.`, {
    hint,
  });
}

/** The values of the plugin's variables and flags whose names suggest a secret. */
function givenSecrets({ env, args }: ExecPlugin): string[] {
  const flags = args.map((arg, index) => {
    const [, name, value] = /^(--[^=]+)(?:=(.*))?$/.exec(arg) ?? [];
    return [name ?? '', value ?? args[index + 1] ?? ''] as const;
  });
  return [...Object.entries(env), ...flags]
    .filter(([name]) => SECRET_NAME.test(name))
    .map(([, value]) => value);
}

/** The end of stderr says what went wrong. An error gets logged, so whatever looks like a token goes. */
function quotable(stderr: string, { status }: Printed, plugin: ExecPlugin): string {
  const token = isRecord(status) ? nonEmptyText(status.token) : undefined;
  return hideValues(stripVTControlCharacters(stderr), [token, ...givenSecrets(plugin)])
    .replace(/[\w+=.~-]{40,}/g, SECRET_MASK)
    .replace(/\s+/g, ' ')
    .trim()
    .slice(-QUOTED_STDERR);
}

async function readCredential(
  plugin: ExecPlugin,
  { apiVersion, status }: Printed,
): Promise<Credential> {
  if (!isRecord(status)) throw failure(plugin, 'did not print an ExecCredential');
  if (apiVersion !== plugin.apiVersion) {
    throw failure(
      plugin,
      `did not answer in ${plugin.apiVersion}`,
      'Update the plugin, or the apiVersion in the kubeconfig.',
    );
  }
  const token = nonEmptyText(status.token)?.trim();
  const part = (field: string) => ({
    value: { text: nonEmptyText(status[field]) ?? '' },
    source: `the ${field} that ${plugin.command} printed`,
  });
  const hasCertificate = nonEmptyText(status.clientCertificateData) !== undefined;
  if (!token && !hasCertificate) throw failure(plugin, 'printed neither a token nor a certificate');
  return {
    authorization: token && `Bearer ${token}`,
    keyPair: hasCertificate
      ? await readKeyPair({ cert: part('clientCertificateData'), key: part('clientKeyData') })
      : undefined,
    expires: Date.parse(nonEmptyText(status.expirationTimestamp) ?? '') || undefined,
  };
}
