import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { Services } from '../../editor/window/services';
import { Panel, type PanelKind, type PanelRequest } from './panel';

/** The open webviews. Asking for the same thing again brings its tab to the front. */
export class Panels implements vscode.Disposable {
  readonly #open = new Set<Panel<PanelRequest>>();

  constructor(private readonly services: Services) {}

  show<Request extends PanelRequest>(kind: PanelKind<Request>, request: Request): void {
    const open = [...this.#open].find(
      (each) =>
        each.kind.page === kind.page &&
        isDeepStrictEqual(asStored(each.request), asStored(request)),
    );
    if (open) {
      open.tab.reveal();
      return;
    }
    this.open(kind, request);
  }

  /** Opens a new tab. One that comes unasked goes beside the editor, and leaves the focus where it is. */
  open<Request extends PanelRequest>(
    kind: PanelKind<Request>,
    request: Request,
    isUnasked = false,
  ): void {
    const { Active, Beside } = vscode.ViewColumn;
    const tab = vscode.window.createWebviewPanel(
      `kubeops.${kind.page}`,
      kind.describe(request).title,
      { viewColumn: isUnasked ? Beside : Active, preserveFocus: isUnasked },
      { retainContextWhenHidden: true },
    );
    this.fill(tab, kind, request);
  }

  /** Puts a page into a new tab, or into one that the editor has brought back. */
  fill(tab: vscode.WebviewPanel, kind: PanelKind<PanelRequest>, request: PanelRequest): void {
    const panel = new Panel(this.services, tab, kind, request);
    this.#open.add(panel);
    tab.onDidDispose(() => {
      this.#open.delete(panel);
      panel.dispose();
    });
  }

  /** The tabs stay, for the next window. */
  dispose(): void {
    for (const panel of this.#open) panel.dispose();
  }
}

function asStored(request: PanelRequest): unknown {
  return JSON.parse(JSON.stringify(request));
}
