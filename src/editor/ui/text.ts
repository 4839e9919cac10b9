import type { Cluster, Protection } from '../../ops';

/** Notifications and prompts turn `[label](command:…)` into a link. This keeps it text. */
export function withoutLinks(text: string): string {
  return text.replaceAll('](', ']\u200b(');
}

/** Quick picks and the status bar turn `$(name)` into an icon. This keeps it text. */
export function withoutIcons(text: string): string {
  return text.replaceAll('$(', '$\u200b(');
}

/** The editor splits a URI's path into folders at each slash. This keeps a name in one piece. */
export function asSegment(text: string): string {
  return text.replaceAll('/', '∕');
}

export const PROTECTION_WORDS: Record<Protection, string | undefined> = {
  none: undefined,
  confirm: 'protected',
  readOnly: 'read-only',
};

const LOCK = '🔒 ';

/** How every tab, terminal and prompt names a cluster, so that a protected one stands out. */
export function clusterLabel(alias: string, protection: Protection): string {
  return protection === 'none' ? alias : `${LOCK}${alias}`;
}

export function aliasIn(label: string): string {
  return label.startsWith(LOCK) ? label.slice(LOCK.length) : label;
}

export async function labelOf({ alias, connection }: Cluster): Promise<string> {
  return clusterLabel(alias, await connection.protection());
}
