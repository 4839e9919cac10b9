import type { AliasInfo, Protection } from '../../ops';
import {
  clusterIn,
  clustersIn,
  SCOPES,
  settingIn,
  trustedScopes,
  writeCluster,
  writeSetting,
  type SettingScope,
} from '../window/setting-scopes';

export const PROTECTION_ICONS: Record<Protection, string> = {
  none: 'unlock',
  confirm: 'shield',
  readOnly: 'lock',
};

function levelIn(alias: string, scope: SettingScope): unknown {
  return (
    clusterIn(scope, alias)?.protection ??
    (alias === 'default' ? settingIn(scope, 'protection') : undefined)
  );
}

/** Whether settings give this very alias a level. Other aliases of its server only share it. */
export function hasOwnLevel(alias: string): boolean {
  return SCOPES.some((scope) => (levelIn(alias, scope) ?? 'none') !== 'none');
}

/** Answers from settings alone, without reading a kubeconfig. */
export function anyProtected(): boolean {
  const names = SCOPES.flatMap((scope) => Object.keys(clustersIn(scope)));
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
    for (const scope of trustedScopes()) {
      if (levelIn(alias, scope) !== undefined) await write(alias, scope, level);
    }
  }
  if (level === 'none') return;
  // `default` moves with the kubeconfig's current context, and the context's own alias does not.
  const { alias } =
    (info.origin === 'default' && peers.find((peer) => peer.alias === info.context)) || info;
  await write(
    alias,
    clusterIn('Workspace', alias) && !clusterIn('Global', alias) ? 'Workspace' : 'Global',
    level,
  );
}

async function write(alias: string, scope: SettingScope, level: Protection): Promise<void> {
  const protection = level === 'none' ? undefined : level;
  const { protection: former, ...others } = clusterIn(scope, alias) ?? {};
  const entry = protection
    ? { ...others, protection }
    : Object.keys(others).length > 0
      ? others
      : undefined;
  if (alias === 'default') await writeSetting(scope, 'protection', protection);
  if (alias !== 'default' || former !== undefined) await writeCluster(scope, alias, entry);
}
