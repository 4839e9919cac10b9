import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { Services } from '../../editor/window/services';
import { Panel, type PanelKind, type PanelRequest } from './panel';

/** The open webviews. Asking for the same thing again brings its tab to the front. */
export class Panels implements vscode.Disposable {
  readonly #open = new Set<Panel<PanelRequest>>();

  constructor(private readonly services: Services) {}

  get inFront(): Panel<PanelRequest> | undefined {
    return [...this.#open].find(({ tab }) => tab.active);
  }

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

  /** Like a preview tab, the page's one tab turns to whatever is asked for next. */
  showInOneTab<Request extends PanelRequest>(
    kind: PanelKind<Request>,
    request: Request,
    preserveFocus = false,
  ): void {
    const open = [...this.#open].find((each) => each.kind.page === kind.page);
    if (open) {
      open.tab.reveal(undefined, preserveFocus);
      open.presenter.turnTo?.(request);
      return;
    }
    // After a reload, the editor hands over a tab only once it has been in sight.
    const { tabGroups } = vscode.window;
    const dormant = tabGroups.all
      .flatMap(({ tabs }) => tabs)
      .filter(
        ({ input }) =>
          input instanceof vscode.TabInputWebview &&
          input.viewType.endsWith(`kubeops.${kind.page}`),
      );
    this.open(kind, request, false, preserveFocus);
    if (dormant.length > 0) void tabGroups.close(dormant, true);
  }

  /** Opens a new tab. One that comes unasked goes beside the editor, and leaves the focus where it is. */
  open<Request extends PanelRequest>(
    kind: PanelKind<Request>,
    request: Request,
    isUnasked = false,
    preserveFocus = isUnasked,
  ): void {
    const { Active, Beside } = vscode.ViewColumn;
    const tab = vscode.window.createWebviewPanel(
      `kubeops.${kind.page}`,
      kind.describe(request).title,
      { viewColumn: isUnasked ? Beside : Active, preserveFocus },
      { retainContextWhenHidden: true, enableFindWidget: kind.hasFind },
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
