import { homedir } from 'node:os';
import * as vscode from 'vscode';
import {
  cancelled,
  contextsInFile,
  listNamespaces,
  messageOf,
  normaliseServer,
  OpsError,
  type AliasInfo,
  type Settings,
  type StepReport,
} from '../../ops';
import { askInDialog } from '../ui/dialog';
import { ask, choosePaths, pick, withProgress, type Choice } from '../ui/prompts';
import type { Services } from '../window/services';
import { clusterIn, writeCluster } from '../window/setting-scopes';
import { isNamespaceName } from './namespaces';
import { keptFields } from './saved-clusters';

const title = 'Add Cluster';

export interface NewCluster {
  readonly alias: string;
  readonly server: string;
  readonly fields: Settings;
  /** What the server said of the user, if the test got that far. */
  readonly identity?: string;
}

/** Asks for one way to connect. `earlier` holds the answers of a try that failed. */
type Questions = (earlier: Settings) => Promise<Settings>;

function choice<T>(icon: string, label: string, description: string, value: T): Choice<T> {
  return { label, description, iconPath: new vscode.ThemeIcon(icon), value };
}

const METHODS = () => [
  choice<Questions>('file', 'Kubeconfig file', 'one of its contexts', askKubeconfig),
  choice<Questions>('key', 'Token', "kept in VS Code's secret storage", async (earlier) => ({
    ...(await askServer(earlier)),
    apiKey: (await askText('The bearer token', earlier.apiKey, true)).trim(),
  })),
  choice<Questions>(
    'verified',
    'Client certificate',
    'a certificate file and a key file',
    async (earlier) => ({
      ...(await askServer(earlier)),
      clientCert: await askFile('Client certificate'),
      clientKey: await askFile('Client key'),
    }),
  ),
  choice<Questions>(
    'account',
    'User and password',
    'for a gateway in front of the server',
    async (earlier) => ({
      ...(await askServer(earlier)),
      username: await askText('The user name', earlier.username),
      password: await askText('The password', earlier.password, true),
    }),
  ),
];

/** Asks for a cluster and tests it, until it works or the user settles for it. Saves nothing. */
export async function askForCluster(services: Services): Promise<NewCluster> {
  const { connections } = services.clusters;
  const questions = await pick(METHODS(), {
    title,
    placeholder: 'How do you log in?',
    sticky: true,
  });
  let answers = await questions({});
  const alias = await askName(answers, await connections.aliases());
  for (;;) {
    const fields = { ...keptFields(alias), ...answers };
    const { server, steps } = await withProgress(`Testing ${alias}`, (signal) =>
      connections.check(alias, { draft: fields, signal }),
    );
    const failure = steps.find(({ ok }) => !ok);
    const next = failure && (await askAfterFailure(failure, questions));
    if (next) answers = await next(answers);
    else
      return {
        alias,
        server: server ?? '',
        fields,
        identity: steps.find(({ step, ok }) => ok && step === 'Identity')?.detail,
      };
  }
}

/** Without this, a user who may not list namespaces would see only `default`, and nothing in it. */
export async function askForOwnNamespace(services: Services, alias: string): Promise<void> {
  const cluster = await services.clusters.open(alias);
  const { namespace, namespaces } = cluster.connection;
  if (namespace ?? namespaces.length > 0) return;
  if (await withProgress(`Reading ${alias}`, (signal) => listNamespaces(cluster, signal))) return;
  const own = await ask({
    title,
    prompt: `You are not allowed to list the namespaces of ${alias}. Which one do you work in?`,
    check: (text) =>
      isNamespaceName(text.trim())
        ? undefined
        : 'A namespace has lower-case letters, digits and hyphens.',
  });
  await writeCluster('Global', alias, { ...clusterIn('Global', alias), namespace: own.trim() });
}

/** Gives how to amend the answers, or nothing to keep them as they are. */
async function askAfterFailure(
  { step, detail, hint }: StepReport,
  questions: Questions,
): Promise<Questions | undefined> {
  const amend = (more: () => Settings | Promise<Settings>) => async (earlier: Settings) => ({
    ...earlier,
    ...(await more()),
  });
  const options: Record<string, Questions | undefined> = {
    ...(step === 'TLS' && {
      'Choose CA File': amend(async () => ({ caCert: await askFile('Certificate authority') })),
      'Skip Verification': amend(() => ({ verifySsl: false })),
    }),
    'Change Answers': questions,
    ...(step !== 'Settings' &&
      step !== 'TLS' && { 'Try Again': amend(() => ({})), 'Add Anyway': undefined }),
  };
  const message = `The connection test failed at "${step}".`;
  const answer = await askInDialog(message, `${detail}\n\n${hint ?? ''}`, Object.keys(options));
  if (answer === undefined) throw cancelled();
  return options[answer];
}

async function askKubeconfig(): Promise<Settings> {
  const kubeconfig = await askFile('Kubeconfig');
  const contexts = await contextsInFile(kubeconfig);
  if (contexts.length === 0) throw new OpsError('InvalidConfig', `${kubeconfig} has no contexts.`);
  const choices = contexts.map((name) => ({ label: name, value: name }));
  const context =
    contexts.length === 1
      ? contexts[0]
      : await pick(choices, { title, placeholder: 'Context', sticky: true });
  return { kubeconfig, context };
}

function serverOf(text: string): string {
  return normaliseServer({ value: text, source: 'This' });
}

/** What was decided about trusting a server holds only for that server. */
async function askServer(earlier: Settings): Promise<Settings> {
  const check = (text: string) => {
    try {
      const isPlain = serverOf(text).startsWith('http:');
      const severity = vscode.InputBoxValidationSeverity.Warning;
      return isPlain
        ? { message: 'Over http://, the credential travels unencrypted.', severity }
        : undefined;
    } catch (error) {
      return messageOf(error);
    }
  };
  const value = typeof earlier.host === 'string' ? earlier.host : undefined;
  const host = serverOf(
    await ask({
      title,
      prompt: "The API server's URL",
      placeHolder: 'https://api.example.com:6443',
      value,
      check,
    }),
  );
  return host === earlier.host ? earlier : { host };
}

function askText(prompt: string, earlier: unknown, password = false): Promise<string> {
  const value = typeof earlier === 'string' ? earlier : undefined;
  return ask({
    title,
    prompt,
    value,
    password,
    check: (text) => (text.trim() ? undefined : 'It cannot be empty.'),
  });
}

async function askFile(what: string): Promise<string> {
  const defaultUri = vscode.Uri.file(homedir());
  const [file] = await choosePaths({ title: `${title}: ${what}`, openLabel: 'Choose', defaultUri });
  return file;
}

export function nameProblem(name: string): string | undefined {
  if (!name.trim()) return 'The name cannot be empty.';
  return ['default', '__proto__'].includes(name.trim())
    ? `The name "${name.trim()}" is reserved.`
    : undefined;
}

async function askName({ context, host }: Settings, known: readonly AliasInfo[]): Promise<string> {
  const check = (text: string) => {
    const taken = known.some(({ alias }) => alias === text.trim());
    const severity = vscode.InputBoxValidationSeverity.Warning;
    return (
      nameProblem(text) ??
      (taken ? { message: `This replaces how "${text.trim()}" is reached.`, severity } : undefined)
    );
  };
  const value = typeof context === 'string' ? context : new URL(String(host)).hostname;
  return (await ask({ title, prompt: 'A name for the cluster', value, check })).trim();
}
