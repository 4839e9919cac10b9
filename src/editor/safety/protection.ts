import * as vscode from 'vscode';
import { isRecord, messageOf, OpsError, type AliasInfo, type Protection } from '../../ops';

const { Global, Workspace } = vscode.ConfigurationTarget;

export const PROTECTION_ICONS: Record<Protection, string> = {
  none: 'unlock',
  confirm: 'shield',
  readOnly: 'lock',
};

function read(key: string, target: vscode.ConfigurationTarget): unknown {
  const scopes = vscode.workspace.getConfiguration('kubeops').inspect(key);
  return target === Global ? scopes?.globalValue : scopes?.workspaceValue;
}

function entryOf(
  alias: string,
  target: vscode.ConfigurationTarget,
): Record<string, unknown> | undefined {
  const entries = read('clusters', target);
  const entry = isRecord(entries) && Object.hasOwn(entries, alias) && entries[alias];
  return isRecord(entry) ? entry : undefined;
}

function levelIn(alias: string, target: vscode.ConfigurationTarget): unknown {
  return (
    entryOf(alias, target)?.protection ??
    (alias === 'default' ? read('protection', target) : undefined)
  );
}

/** Whether settings give this very alias a level. Other aliases of its server only share it. */
export function hasOwnLevel(alias: string): boolean {
  return [Global, Workspace].some((target) => (levelIn(alias, target) ?? 'none') !== 'none');
}

/** Answers from settings alone, without reading a kubeconfig. */
export function anyProtected(): boolean {
  const names = [Global, Workspace].flatMap((target) =>
    Object.keys(read('clusters', target) ?? {}),
  );
  return ['default', ...names].some(hasOwnLevel);
}

/** Gives the server of `info` this level. The strictest alias wins, so all that have one are changed. */
export async function saveProtection(
  info: AliasInfo,
  aliases: readonly AliasInfo[],
  level: Protection,
): Promise<void> {
  const peers = info.server ? aliases.filter(({ server }) => server === info.server) : [info];
  for (const { alias } of peers) {
    for (const target of vscode.workspace.isTrusted ? [Global, Workspace] : [Global]) {
      if (levelIn(alias, target) !== undefined) await write(alias, target, level);
    }
  }
  if (level === 'none') return;
  // `default` moves with the kubeconfig's current context, and the context's own alias does not.
  const { alias } =
    (info.origin === 'default' && peers.find((peer) => peer.alias === info.context)) || info;
  await write(
    alias,
    entryOf(alias, Workspace) && !entryOf(alias, Global) ? Workspace : Global,
    level,
  );
}

async function write(
  alias: string,
  target: vscode.ConfigurationTarget,
  level: Protection,
): Promise<void> {
  const settings = vscode.workspace.getConfiguration('kubeops');
  const protection = level === 'none' ? undefined : level;
  const { protection: former, ...others } = entryOf(alias, target) ?? {};
  const entry = protection
    ? { ...others, protection }
    : Object.keys(others).length > 0
      ? others
      : undefined;
  try {
    if (alias === 'default') await settings.update('protection', protection, target);
    if (alias === 'default' && former === undefined) return;
    await settings.update(
      'clusters',
      { ...(read('clusters', target) as object), [alias]: entry },
      target,
    );
  } catch (error) {
    throw new OpsError(
      'Failed',
      `The protection of ${alias} could not be saved: ${messageOf(error)}`,
    );
  }
}
