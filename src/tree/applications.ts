import * as vscode from 'vscode';
import { Applications } from '../editor/applications/applications';
import type { Services } from '../editor/window/services';
import type { Application } from '../ops';
import { branchOf, errorNode, loadingBranch } from './branches';
import { LiveTree } from './live-tree';
import type { TreeNode } from './node';
import { traitsOf } from './traits';
import { APPLICATIONS_VIEW } from './view-ids';

export const HAS_APPLICATIONS = 'kubeops.hasApplications';

/** Application > environment > object. */
export class ApplicationsView implements vscode.Disposable {
  readonly tree: LiveTree;
  readonly #held: vscode.Disposable;

  constructor(services: Services) {
    const applications = services.use(Applications);
    const rows = () => applications.all.map((each) => applicationNode(services, each));
    const announce = () =>
      void vscode.commands.executeCommand('setContext', HAS_APPLICATIONS, applications.hasAny);
    const root = (changed: () => void) => branchOf(rows, applications.onDidChange(changed));
    this.tree = new LiveTree(APPLICATIONS_VIEW, root, services);
    this.#held = vscode.Disposable.from(this.tree, applications.onDidChange(announce));
    announce();
  }

  dispose(): void {
    this.#held.dispose();
  }
}

function applicationNode(
  services: Services,
  { name, source, environments, fault }: Application,
): TreeNode {
  if (fault) return { ...errorNode(fault), key: name, label: name };
  return {
    key: name,
    label: name,
    description: source && vscode.workspace.asRelativePath(source),
    icon: new vscode.ThemeIcon('package'),
    traits: traitsOf(['application'], []),
    expand: (changed) =>
      loadingBranch(changed, async () =>
        (await import('./loaded')).environmentsBranch(services, environments, changed),
      ),
    branchVersion: JSON.stringify([source, environments]),
  };
}
