import type * as vscode from 'vscode';
import type { Clusters, Committer, Journal, Policy } from '../../ops';
import type { OpenReviewPage } from '../review/page';

/** Something of which a window has one: a view, a provider, a set of panels. */
export type Feature<T extends object = object> = new (services: Services) => T & vscode.Disposable;

export interface Services {
  readonly context: vscode.ExtensionContext;
  readonly log: vscode.LogOutputChannel;
  readonly clusters: Clusters;
  /** Fires when an alias may have come to mean something else. Listening does not load the core. */
  readonly onDidChangeClusters: vscode.Event<void>;
  /** Fires when `clusters.connected` has come to give a cluster, or a cluster's kinds have changed. */
  readonly onDidConnect: vscode.Event<void>;
  readonly policy: Policy;
  readonly journal: Journal;
  readonly committer: Committer;
  readonly openReviewPage: OpenReviewPage;
  /** The one instance of a feature. It is made on first use and disposed with the extension. */
  use<T extends object>(feature: Feature<T>): T;
}
