import * as vscode from 'vscode';
import { isRecord } from '../../ops';
import { settingIn, trustedScopes } from '../window/setting-scopes';

export const HAS_ACTIONS = 'kubeops.hasActions';
/** The keys that actions have, with spaces between them. */
export const ACTION_KEYS = 'kubeops.actionKeys';

/** An entry of `kubeops.actions`, as it is written. */
export interface ConfiguredAction {
  readonly name: string;
  readonly written: unknown;
  readonly isFromWorkspace: boolean;
}

/** The user's come first, and a workspace cannot replace one of them. */
export function configuredActions(): ConfiguredAction[] {
  const all = trustedScopes().flatMap((scope) => {
    const actions = settingIn(scope, 'actions');
    return Object.entries(isRecord(actions) ? actions : {}).map(([name, written]) => ({
      name,
      written,
      isFromWorkspace: scope === 'Workspace',
    }));
  });
  return all.filter((action) => all.find(({ name }) => name === action.name) === action);
}

export function keyOfAction({ written }: ConfiguredAction): string | undefined {
  return isRecord(written) && typeof written.key === 'string' ? written.key : undefined;
}

/** Someone who has no actions gets no menu entry for them, and loses no key. */
export class ActionContext implements vscode.Disposable {
  readonly #listening = vscode.Disposable.from(
    vscode.workspace.onDidGrantWorkspaceTrust(() => this.#update()),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration('kubeops.actions')) this.#update();
    }),
  );

  constructor() {
    this.#update();
  }

  dispose(): void {
    this.#listening.dispose();
  }

  #update(): void {
    const actions = configuredActions();
    const keys = actions.flatMap((action) => keyOfAction(action) ?? []);
    void vscode.commands.executeCommand('setContext', HAS_ACTIONS, actions.length > 0);
    void vscode.commands.executeCommand('setContext', ACTION_KEYS, keys.join(' '));
  }
}
