import * as vscode from 'vscode';
import { Attention } from '../editor/health/attention';
import type { Services } from '../editor/window/services';
import { count } from '../ops';
import { loadingBranch } from './branches';
import { LiveTree } from './live-tree';
import { ATTENTION_VIEW } from './view-ids';

/** A context key. */
export const CHECKS_A_CLUSTER = 'kubeops.checksACluster';

/** The "Needs Attention" view. Its count is kept current while it is out of sight too. */
export class AttentionView implements vscode.Disposable {
  readonly tree: LiveTree;
  readonly #listening: vscode.Disposable;

  constructor(services: Services) {
    const attention = services.use(Attention);
    this.tree = new LiveTree(
      ATTENTION_VIEW,
      (changed) =>
        loadingBranch(changed, async () =>
          (await import('./loaded')).problemsBranch(services, changed),
        ),
      services,
    );
    let [shown, checksAny] = [0, false];
    this.#listening = attention.onDidChange(() => {
      const value = attention.checks.reduce((sum, { problems }) => sum + problems.length, 0);
      if (value !== shown) this.tree.view.badge = { value, tooltip: count(value, 'problem') };
      if (checksAny !== attention.checks.length > 0) {
        checksAny = !checksAny;
        void vscode.commands.executeCommand('setContext', CHECKS_A_CLUSTER, checksAny);
      }
      shown = value;
    });
  }

  dispose(): void {
    this.#listening.dispose();
    this.tree.dispose();
  }
}
