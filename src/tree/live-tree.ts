import * as vscode from 'vscode';
import type { Services } from '../editor/window/services';
import { Denials } from './denials';
import { dimmedUri } from './dimming';
import { LiveRows } from './live-rows';
import type { Branch, TreeEntry } from './node';
import { RowFocus } from './row-focus';
import { withContextTraits } from './traits';

/** Shows `LiveRows` in a view. */
export class LiveTree implements vscode.TreeDataProvider<TreeEntry>, vscode.Disposable {
  readonly #redraw = new vscode.EventEmitter<TreeEntry[] | undefined>();
  readonly onDidChangeTreeData = this.#redraw.event;
  readonly view: vscode.TreeView<TreeEntry>;
  readonly #rows: LiveRows;
  readonly #denials?: Denials;
  /** The selection, while it is more than one row. */
  #several: ReadonlySet<TreeEntry> = new Set();

  /** With `services`, its rows are objects, which take keys and offer only what can be done to them. */
  constructor(
    private readonly viewId: string,
    expand: (changed: () => void) => Branch,
    services?: Services,
  ) {
    const rows = (this.#rows = new LiveRows(viewId, expand, {
      redraw: (stale) => this.#redraw.fire(stale),
      loading: { key: '…', label: 'Loading…', icon: new vscode.ThemeIcon('loading~spin') },
    }));
    this.view = vscode.window.createTreeView(viewId, {
      treeDataProvider: this,
      canSelectMany: true,
      showCollapseAll: true,
    });
    this.view.onDidExpandElement(({ element }) => rows.setVisible(element, true));
    this.view.onDidCollapseElement(({ element }) => rows.setVisible(element, false));
    this.view.onDidChangeVisibility(({ visible }) => rows.setVisible(rows.root, visible));
    if (!services) return;
    this.#denials = new Denials(services, (stale) => this.#redraw.fire(stale));
    this.view.onDidChangeSelection(({ selection }) => this.#markSeveral(selection));
    services.use(RowFocus).follow(viewId, this.view, this.#denials);
  }

  /** The editor's `listMultiSelection` would also strip the menu of a row outside the selection. */
  #markSeveral(selection: readonly TreeEntry[]): void {
    const [was, is] = [this.#several, new Set(selection.length > 1 ? selection : [])];
    this.#several = is;
    const stale = [...was, ...is].filter((row) => was.has(row) !== is.has(row) && row.isAttached);
    if (stale.length > 0) this.#redraw.fire(stale);
  }

  getTreeItem(entry: TreeEntry): vscode.TreeItem {
    const { label, description, icon, traits, spoken, expand, activate, command } = entry.node;
    const { wholeLabel = label, isDimmed } = entry.node;
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    const clicked = activate ? 'kubeops.activateRow' : command;
    const state = !expand ? None : this.#rows.isExpanded(entry) ? Expanded : Collapsed;
    return Object.assign(new vscode.TreeItem(label, state), {
      id: entry.id,
      description,
      iconPath: icon,
      resourceUri: isDimmed ? dimmedUri() : undefined,
      contextValue:
        traits &&
        withContextTraits(traits, this.#denials?.of(entry) ?? [], this.#several.has(entry)),
      command: clicked ? { command: clicked, title: label, arguments: [entry] } : undefined,
      accessibilityInformation: {
        label: [wholeLabel, spoken, description].filter(Boolean).join(', '),
      },
    });
  }

  async resolveTreeItem(item: vscode.TreeItem, entry: TreeEntry): Promise<vscode.TreeItem> {
    return Object.assign(item, { tooltip: await entry.node.tooltip?.() });
  }

  getParent({ parent }: TreeEntry): TreeEntry | undefined {
    return parent === this.#rows.root ? undefined : parent;
  }

  getChildren(entry?: TreeEntry): Promise<TreeEntry[]> {
    return this.#rows.childrenOf(entry);
  }

  reload(entry?: TreeEntry): void {
    this.#rows.reload(entry);
    this.#denials?.refresh();
  }

  /** Selects the row at the end of a path of keys. False if there is none. */
  async reveal(keys: readonly string[], signal: AbortSignal): Promise<boolean> {
    const entry = await this.#rows.find(keys, signal);
    if (entry) await this.view.reveal(entry, { select: true, focus: true });
    return entry !== undefined;
  }

  /** The view's own command leaves the focus on its welcome text, which goes as the rows come. */
  async focus(): Promise<void> {
    await vscode.commands.executeCommand(`${this.viewId}.focus`);
    const [first] = await this.getChildren();
    // The editor refuses a row that is being redrawn, and then the view keeps the focus.
    if (first)
      await this.view
        .reveal(first, { select: false, focus: true })
        .then(undefined, () => undefined);
  }

  dispose(): void {
    this.#rows.dispose();
    this.#denials?.dispose();
    this.view.dispose();
    this.#redraw.dispose();
  }
}
