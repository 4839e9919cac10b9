import type * as vscode from 'vscode';
import type { Services } from '../editor/window/services';
import { qualifiedName, type Cluster, type Ref } from '../ops';
import { loadingBranch } from './branches';
import { decorateDimmedRows } from './dimming';
import { Filters } from './filters';
import { LiveTree } from './live-tree';
import { CLUSTERS_VIEW } from './view-ids';

export class ClustersView implements vscode.Disposable {
  readonly tree: LiveTree;
  readonly #dimming = decorateDimmedRows();

  constructor(private readonly services: Services) {
    this.tree = new LiveTree(
      CLUSTERS_VIEW,
      (changed) =>
        loadingBranch(changed, async () =>
          (await import('./loaded')).aliasesBranch(services, changed),
        ),
      services,
    );
  }

  /** False if the object has no row. */
  async reveal(cluster: Cluster, ref: Ref, signal: AbortSignal): Promise<boolean> {
    const resource = await cluster.discovery.require(ref, signal);
    const { namespace, name } = ref;
    const aliases = await this.services.clusters.connections.aliases();
    const sameAs = aliases.find(({ alias }) => alias === cluster.alias)?.sameAs;
    const { namespaceKey, pathToKind } = await import('./loaded');
    const path = [
      sameAs ?? cluster.alias,
      ...(namespace ? [namespaceKey(namespace)] : []),
      ...pathToKind(resource),
      qualifiedName(ref),
    ];
    return this.services
      .use(Filters)
      .revealing({ cluster: sameAs ?? cluster.key, type: resource, namespace, name }, () =>
        this.tree.reveal(path, signal),
      );
  }

  dispose(): void {
    this.#dimming.dispose();
    this.tree.dispose();
  }
}
