import * as vscode from 'vscode';
import { OpsError } from '../../ops';
import { answersTo } from '../ui/answers';
import { pick } from '../ui/prompts';
import type { Services } from '../window/services';
import { PROTECTION_WORDS } from '../ui/text';

/** Asks for an alias, unless they all mean the same. */
export async function pickCluster(services: Services, title: string): Promise<string> {
  const aliases = await services.clusters.connections.aliases();
  const [first] = aliases;
  if (!first) {
    throw new OpsError('InvalidConfig', 'No cluster is set up.', {
      hint: 'Run "Kube Ops: Add Cluster", or create a kubeconfig.',
    });
  }
  if (aliases.slice(1).every(({ sameAs }) => sameAs === first.alias)) return first.alias;

  // The answer may be stored, and a context's own name does not move with the current context.
  const choices = aliases.map(({ alias, server, protection, sameAs }) => ({
    label: alias,
    description: [PROTECTION_WORDS[protection], sameAs ? `same as ${sameAs}` : server]
      .filter(Boolean)
      .join(' · '),
    iconPath: new vscode.ThemeIcon(protection === 'none' ? 'server-environment' : 'lock'),
    value: alias,
  }));
  return pick(choices, { title, placeholder: 'Cluster', answers: answersTo(services, 'cluster') });
}
