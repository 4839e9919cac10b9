import * as vscode from 'vscode';
import { isRecord, messageOf, OpsError, type Settings } from '../../ops';
import type { Services } from '../services';
import { writeSecret } from './stored-secrets';

const { Global, Workspace } = vscode.ConfigurationTarget;

/** Entering a cluster again replaces how it is reached, and keeps these. */
const KEPT_FIELDS = [
  'protection',
  'namespace',
  'namespaces',
  'proxy',
  'noProxy',
  'proxyHeaders',
  'impersonateUser',
  'impersonateGroups',
];

function entriesIn(target: vscode.ConfigurationTarget): Settings {
  const scopes = vscode.workspace.getConfiguration('kubeops').inspect('clusters');
  const entries = target === Global ? scopes?.globalValue : scopes?.workspaceValue;
  return isRecord(entries) ? entries : {};
}

async function writeEntries(target: vscode.ConfigurationTarget, entries: Settings): Promise<void> {
  try {
    await vscode.workspace
      .getConfiguration('kubeops')
      .update('clusters', Object.keys(entries).length > 0 ? entries : undefined, target);
  } catch (error) {
    throw new OpsError('Failed', `kubeops.clusters could not be saved: ${messageOf(error)}`);
  }
}

export function keptFields(alias: string): Settings {
  const entry = entriesIn(Global)[alias];
  return Object.fromEntries(
    Object.entries(isRecord(entry) ? entry : {}).filter(([name]) => KEPT_FIELDS.includes(name)),
  );
}

/** Saves to user settings, all but the token or password, which goes to secret storage. */
export async function saveCluster(
  { context }: Services,
  alias: string,
  server: string,
  fields: Settings,
): Promise<void> {
  const { apiKey, password, ...plain } = fields;
  const secret = apiKey ?? password;
  // A reference to a variable is no secret, and only works in settings.
  const stores = typeof secret === 'string' && !/^\$\{env:[^}]+\}$/.test(secret);
  await writeSecret(context.secrets, alias, stores ? { server, secret } : undefined);
  const entry = stores
    ? { ...plain, username: apiKey ? undefined : plain.username, storedCredential: true }
    : fields;
  await writeEntries(Global, { ...entriesIn(Global), [alias]: entry });
}

export async function forgetCluster({ context }: Services, alias: string): Promise<void> {
  for (const target of vscode.workspace.isTrusted ? [Global, Workspace] : [Global]) {
    const { [alias]: removed, ...others } = entriesIn(target);
    if (removed !== undefined) await writeEntries(target, others);
  }
  await writeSecret(context.secrets, alias);
}
