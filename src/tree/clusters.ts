import * as vscode from 'vscode';
import { Attention } from '../editor/health/attention';
import type { Services } from '../editor/window/services';
import { PROTECTION_WORDS } from '../editor/ui/text';
import {
  backoffMs,
  delay,
  followDiscovery,
  hasCode,
  onAbort,
  toOpsError,
  type AliasInfo,
} from '../ops';
import { branchOf, errorNodes, fixedBranch } from './branches';
import { Filters } from './filters';
import { clusterScopedNodes } from './kinds';
import { namespacesBranch } from './namespaces';
import type { Branch, TreeNode } from './node';
import { onDidChangePins } from './pinned-kinds';
import { withProblemCount } from './problem-counts';
import type { TreeScope } from './scope';
import { tooltip } from '../editor/ui/tooltip';
import { traitsOf, type RowState } from './traits';

/** A context key. It is true only while the view is following the aliases, and there are none. */
export const NO_CLUSTERS = 'kubeops.noClusters';

function setNoClusters(value: boolean): void {
  void vscode.commands.executeCommand('setContext', NO_CLUSTERS, value);
}

/** The aliases. Listing them opens no connection. */
export function aliasesBranch(services: Services, changed: () => void): Branch {
  const { connections } = services.clusters;
  let nodes: (() => TreeNode[]) | undefined;
  let latest = 0;
  const read = async () => {
    const reading = ++latest;
    const result = await connections.aliases().catch(toOpsError);
    if (reading !== latest) return;
    setNoClusters(Array.isArray(result) && result.length === 0);
    nodes = () =>
      result instanceof Error
        ? errorNodes(result)
        : result
            .filter(({ sameAs }) => !sameAs)
            .map((info) =>
              withProblemCount(
                clusterNode(services, info),
                { services, cluster: { key: info.alias } },
                () => true,
              ),
            );
    changed();
  };
  void read();
  return branchOf(
    () => nodes?.(),
    services.onDidChangeClusters(() => void read()),
    services.use(Filters).onDidChange(changed),
    services.use(Attention).onDidChange(changed),
    {
      dispose: () => {
        latest++;
        setNoClusters(false);
      },
    },
  );
}

function clusterNode(services: Services, info: AliasInfo): TreeNode {
  const { alias, server, context, protection, verifySsl, origin } = info;
  const subject = { cluster: alias };
  const filter = services.use(Filters).get(subject);
  const states: RowState[] = [protection];
  if (origin === 'settings') states.push('configured');
  if (filter) states.push('filtered');
  const notes = [
    PROTECTION_WORDS[protection],
    !verifySsl && 'TLS not verified',
    filter && `filter: ${filter}`,
    context && context !== alias ? context : server?.replace(/^https:\/\//, ''),
  ];
  return {
    key: alias,
    label: alias,
    description: notes.filter(Boolean).join(' · '),
    icon: clusterIcon(info),
    spoken: 'cluster',
    traits: traitsOf(['cluster'], states),
    subject,
    tooltip: () =>
      tooltip(`Cluster ${alias}`, [
        ['Server', server],
        ['Context', context],
        ['Protection', PROTECTION_WORDS[protection]],
        ['TLS', verifySsl ? undefined : "The server's certificate is not verified"],
      ]),
    expand: (changed) => new ClusterBranch({ services, protection }, alias, changed),
    branchVersion: `${protection} ${filter ?? ''}`,
  };
}

function clusterIcon({ protection, verifySsl }: AliasInfo): vscode.ThemeIcon {
  if (protection === 'readOnly')
    return new vscode.ThemeIcon('lock', new vscode.ThemeColor('list.errorForeground'));
  if (protection === 'confirm')
    return new vscode.ThemeIcon('shield', new vscode.ThemeColor('list.warningForeground'));
  return verifySsl
    ? new vscode.ThemeIcon('server-environment')
    : new vscode.ThemeIcon('workspace-untrusted', new vscode.ThemeColor('list.warningForeground'));
}

/** Connects, and does so again when the alias changes or an unreachable server returns. */
class ClusterBranch implements Branch {
  #branch?: Branch;
  #attempt = new AbortController();
  /** Whether what is shown was read with the connection as it is now. */
  #isCurrent = () => false;
  readonly #listening;

  constructor(
    private readonly base: Omit<TreeScope, 'cluster'>,
    private readonly alias: string,
    private readonly changed: () => void,
  ) {
    this.#listening = base.services.onDidChangeClusters(() =>
      this.#isCurrent() ? changed() : this.#restart(),
    );
    void this.#connect(this.#attempt.signal);
  }

  children(): readonly TreeNode[] | undefined {
    return this.#branch?.children();
  }

  async #connect(signal: AbortSignal): Promise<void> {
    for (let failures = 0; ; failures++) {
      try {
        const cluster = await this.base.services.clusters.open(this.alias);
        await cluster.discovery.resources(signal);
        const { revision } = cluster.connection;
        const isCurrent = () => cluster.connection.revision === revision;
        if (signal.aborted) return;
        this.#show(this.#contents({ ...this.base, cluster }), isCurrent);
        this.base.services.use(Attention).offer(cluster);
        return;
      } catch (error) {
        if (signal.aborted) return;
        this.#show(fixedBranch(errorNodes(toOpsError(error))), () => false);
        if (!hasCode(error, 'Unreachable', 'Timeout', 'Failed')) return;
        await delay(backoffMs(failures, 1000, 15_000), signal).catch(() => undefined);
      }
    }
  }

  #contents(scope: TreeScope): Branch {
    const { cluster, services } = scope;
    const namespaces = namespacesBranch(scope, this.changed);
    const version = `${cluster.id} ${cluster.connection.revision}`;
    const children = () => {
      const rows = namespaces.children();
      // Rows must not keep the watches of an earlier connection, or those that a credential lost.
      const own = (node: TreeNode) => ({
        ...node,
        branchVersion: `${version} ${node.branchVersion ?? ''}`,
      });
      return rows && [...clusterScopedNodes(scope), ...rows].map(own);
    };
    const closing = onAbort(cluster.connection.closed, () => queueMicrotask(() => this.#restart()));
    return branchOf(
      children,
      namespaces,
      closing,
      followDiscovery(cluster),
      onDidChangePins(this.changed),
      services.use(Filters).onDidChange(this.changed),
      services.use(Attention).onDidChange(this.changed),
    );
  }

  #show(branch: Branch, isCurrent: () => boolean): void {
    this.#branch?.dispose();
    this.#branch = branch;
    this.#isCurrent = isCurrent;
    this.changed();
  }

  #restart(): void {
    if (this.#attempt.signal.aborted) return;
    this.#attempt.abort();
    this.#attempt = new AbortController();
    void this.#connect(this.#attempt.signal);
  }

  dispose(): void {
    this.#attempt.abort();
    this.#listening.dispose();
    this.#branch?.dispose();
  }
}
