import * as vscode from 'vscode';
import { messageWithHint, reportEvents, toOpsError, type Cluster } from '../../ops';
import { ReadOnlyDocuments } from '../ui/read-only-documents';
import { labelOf } from '../ui/text';
import type { Services } from '../window/services';

export const REPORT_LANGUAGE = 'kubeops-report';

interface Listing {
  readonly cluster: Cluster;
  readonly namespace: string | undefined;
}

/** The events of a namespace or a cluster as a live, read-only document. */
export class EventDocuments implements vscode.Disposable {
  readonly #open = new Map<vscode.Uri, Listing>();

  constructor(private readonly services: Services) {}

  async show(cluster: Cluster, namespace: string | undefined): Promise<void> {
    const name = `Events in ${namespace ?? 'all namespaces'} on ${await labelOf(cluster)}`;
    const [known] =
      [...this.#open].find(
        ([, each]) => each.cluster === cluster && each.namespace === namespace,
      ) ?? [];
    const document = await vscode.workspace.openTextDocument(
      known ?? this.#start({ cluster, namespace }, name),
    );
    await vscode.languages.setTextDocumentLanguage(document, REPORT_LANGUAGE);
    await vscode.window.showTextDocument(document, { preview: false });
  }

  #start(listing: Listing, name: string): vscode.Uri {
    const stop = new AbortController();
    const { signal } = stop;
    const uri = this.services.use(ReadOnlyDocuments).add(name, (show) => {
      reportEvents(listing.cluster, listing.namespace, { signal, show }).catch((error: unknown) => {
        this.#open.delete(uri);
        if (!signal.aborted) show(`${name}\n\nNot live: ${messageWithHint(toOpsError(error))}\n`);
      });
      return { dispose: () => stop.abort() };
    });
    this.#open.set(uri, listing);
    return uri;
  }

  dispose(): void {
    this.#open.clear();
  }
}
