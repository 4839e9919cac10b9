import * as vscode from 'vscode';
import { Clusters, Committer, Connections, messageOf, Policy, type Journal } from '../../ops';
import { EditorConnectionHost } from '../connection/host';
import type { OpenReviewPage } from '../review/page';
import { editorReviewer } from '../review/reviewer';
import { openJournal } from '../safety/journal';
import type { Feature, Services } from './services';

/** Each part is made on first use, as making it loads its layer of the core. */
export class WindowServices implements Services {
  readonly log = vscode.window.createOutputChannel('Kube Ops', { log: true });
  readonly #clustersChanged = new vscode.EventEmitter<void>();
  readonly onDidChangeClusters = this.#clustersChanged.event;
  readonly #connected = new vscode.EventEmitter<void>();
  readonly onDidConnect = this.#connected.event;
  readonly #features = new Map<Feature, vscode.Disposable>();
  readonly #host: EditorConnectionHost;
  #clusters?: Clusters;
  #policy?: Policy;
  #journal?: Journal;
  #committer?: Committer;

  constructor(
    readonly context: vscode.ExtensionContext,
    readonly openReviewPage: OpenReviewPage,
  ) {
    this.#host = new EditorConnectionHost(context, this.log);
    // Once there are connections, they announce a change when they have caught up with it.
    this.#host.onDidChange(() => this.#clusters ?? this.#clustersChanged.fire());
    context.subscriptions.push(this.#host, this.#clustersChanged, this.#connected, this.log);
  }

  get clusters(): Clusters {
    if (this.#clusters) return this.#clusters;
    const connections = new Connections(this.#host);
    connections.onDidChange(() => this.#clustersChanged.fire());
    this.context.subscriptions.push(connections);
    const { fsPath } = vscode.Uri.joinPath(this.context.globalStorageUri, 'cache');
    this.#clusters = new Clusters(connections, undefined, fsPath);
    this.#clusters.onDidConnect(() => this.#connected.fire());
    return this.#clusters;
  }

  get policy(): Policy {
    return (this.#policy ??= new Policy(editorReviewer(this)));
  }

  get journal(): Journal {
    return (this.#journal ??= openJournal(this.context));
  }

  get committer(): Committer {
    if (this.#committer) return this.#committer;
    this.#committer = new Committer(this.policy, this.journal);
    this.#committer.onDidWrite((commit) => {
      import('../writes/loaded')
        .then(({ offerRestarts }) => offerRestarts(this, commit))
        .catch((error: unknown) => this.log.warn(messageOf(error)));
    });
    return this.#committer;
  }

  use<T extends object>(feature: Feature<T>): T {
    let instance = this.#features.get(feature);
    if (!instance) {
      instance = new feature(this);
      this.#features.set(feature, instance);
      this.context.subscriptions.push(instance);
    }
    return instance as T;
  }
}
