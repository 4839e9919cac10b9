// The credential plugins that the user has told kubectl not to run.
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isRecord, isSameFile, OpsError } from '../../model';
import { findProgram } from '../../programs';
import { nonEmptyText, readContent } from '../content';
import type { ConnectionHost } from '../host';
import { homeKubeconfig } from '../kubeconfig/home';
import { parseYaml } from '../kubeconfig/yaml';
import { invalidConfig, type ExecPlugin } from '../profile';

const POLICY = 'credentialPluginPolicy';
const ALLOWLIST = 'credentialPluginAllowlist';

/** Rejects if the kuberc forbids the plugin. With an allowlist, gives it by the path that was checked. */
export async function permitted(plugin: ExecPlugin, host: ConnectionHost): Promise<ExecPlugin> {
  const { KUBERC, KUBECTL_KUBERC = '' } = host.env;
  if (KUBERC === 'off' || /^false$/i.test(KUBECTL_KUBERC)) return plugin;
  const file = KUBERC ? resolve(KUBERC) : join(dirname(homeKubeconfig(host)), 'kuberc');
  if (!KUBERC && !existsSync(file)) return plugin;
  const text = await readContent({ value: { file }, source: KUBERC ? 'KUBERC' : 'the kuberc' });
  const name = `the kuberc ${file}`;
  const allowed = await allowedBy(text, name);
  if (!allowed) return plugin;

  const find = (command: string) => findProgram(command, host.env);
  const [command, ...others] = await Promise.all([plugin.command, ...allowed].map(find));
  if (command && others.some((other) => isSameFile(command, other))) return { ...plugin, command };
  if (!command && allowed.includes(plugin.command)) {
    const message = `The credential plugin ${plugin.command} was not found.`;
    throw new OpsError('InvalidConfig', message, { hint: plugin.installHint?.trim() });
  }
  throw invalidConfig(
    name,
    `does not allow the credential plugin ${plugin.command}`,
    `If you trust it, set ${POLICY} to Allowlist there, and add it to ${ALLOWLIST}.`,
  );
}

/** The commands that may run, or nothing if all may. A fault elsewhere in the file forbids none. */
async function allowedBy(text: string, name: string): Promise<string[] | undefined> {
  for (const document of text.split(/^---/m)) {
    if (!/^(?![ \t]*#).*credentialPlugin/m.test(document)) continue;
    const preference = await parseYaml(document, name.replace('the', 'The'));
    if (!isRecord(preference)) continue;
    const [policy, list] = [preference[POLICY] ?? '', preference[ALLOWLIST]];
    if (policy === 'Allowlist') return [list].flat().filter(isRecord).flatMap(commandOf);
    if (policy === 'DenyAll') return [];
    if (policy !== '' && policy !== 'AllowAll')
      throw invalidConfig(`${POLICY} in ${name}`, 'must be AllowAll, DenyAll or Allowlist');
    if (list) throw invalidConfig(`${ALLOWLIST} in ${name}`, `needs ${POLICY}: Allowlist`);
    if (policy) return undefined;
  }
  return undefined;
}

/** kubectl 1.35 calls it `name`. */
function commandOf({ command, name }: Record<string, unknown>): string | [] {
  return nonEmptyText(command) ?? nonEmptyText(name) ?? [];
}
