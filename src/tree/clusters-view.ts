import type * as vscode from 'vscode';
import type { Services } from '../editor/window/services';
import { qualifiedName, type Cluster, type Ref } from '../ops';
import { aliasesBranch } from './clusters';
import { decorateDimmedRows } from './dimming';
import { Filters } from './filters';
import { pathToKind } from './kinds';
import { LiveTree } from './live-tree';
import { namespaceKey } from './namespaces';
import { CLUSTERS_VIEW } from './view-ids';

export class ClustersView implements vscode.Disposable {
  readonly tree: LiveTree;
  readonly #dimming = decorateDimmedRows();

  constructor(private readonly services: Services) {
    this.tree = new LiveTree(
      CLUSTERS_VIEW,
      (changed) => aliasesBranch(services, changed),
      services,
    );
  }

  /** False if the object has no row. */
  async reveal(cluster: Cluster, ref: Ref, signal: AbortSignal): Promise<boolean> {
    const resource = await cluster.discovery.require(ref, signal);
    const { namespace, name } = ref;
    const aliases = await this.services.clusters.connections.aliases();
    const sameAs = aliases.find(({ alias }) => alias === cluster.alias)?.sameAs;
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
