import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { subjectOfUri } from '../editor/window/subject';
import { sameKind, type Ability } from '../ops';
import type { Denials } from './denials';
import { TreeEntry } from './node';
import { PAGE_IN_FRONT } from './view-ids';

/** A view or a table, in which the user can be at some rows. */
export interface RowSource {
  readonly isVisible: () => boolean;
  /** What its menus leave out. */
  readonly denials: Denials;
  /** The row with the focus, and then the rest of the selection if it is part of one. */
  readonly rows: () => readonly TreeEntry[] | Promise<readonly TreeEntry[]>;
}

/**
 * The rows that a key or a command from the palette is meant for. The editor does not say what has
 * the focus, so that is taken to be where the user last chose a row, until they turn to a text.
 */
export class RowFocus implements vscode.Disposable {
  readonly #views = new Map<string, RowSource>();
  readonly #listening: vscode.Disposable[];
  #latest?: RowSource;
  #chosen?: TreeEntry;
  /** The editor reports an empty selection for a click on a row that it is redrawing, and has the row afterwards. */
  #emptied?: { readonly view: vscode.TreeView<TreeEntry>; readonly source: RowSource };

  constructor() {
    const { window, TextEditorSelectionChangeKind: Kind } = vscode;
    const leave = () => this.#turnTo(undefined);
    this.#listening = [
      window.onDidChangeActiveTerminal((terminal) => terminal && leave()),
      window.onDidChangeTextEditorSelection(({ kind }) => {
        if (kind === Kind.Keyboard || kind === Kind.Mouse) leave();
      }),
      window.onDidChangeActiveTextEditor((editor) => {
        // A click on a row opens its document, and leaves the focus on the row.
        const row = this.#emptied?.view.selection[0] ?? this.#chosen;
        if (editor && !isDocumentOf(row, editor.document.uri)) leave();
      }),
    ];
  }

  follow(id: string, view: vscode.TreeView<TreeEntry>, denials: Denials): void {
    const source = {
      denials,
      isVisible: () => view.visible,
      rows: async () => {
        const row = (await focusedRowOf(id)) ?? view.selection[0];
        return row ? withSelection(row, view.selection) : [];
      },
    };
    this.#views.set(id, source);
    this.#listening.push(
      view.onDidChangeSelection(({ selection: [first] }) => {
        this.#chosen = first;
        if (first) this.#turnTo(source);
        else {
          if (this.#latest === source) this.#latest = undefined;
          this.#emptied = { view, source };
        }
      }),
    );
  }

  /** The user has just turned to a page, or chosen rows on it. */
  enterPage(source: RowSource): void {
    this.#views.set(PAGE_IN_FRONT, source);
    this.#turnTo(source);
  }

  #turnTo(source: RowSource | undefined): void {
    this.#latest = source;
    this.#emptied = undefined;
  }

  /** Those of a view that is known to have the focus, or else of where the user last was. */
  async rows(view?: string): Promise<readonly TreeEntry[]> {
    const source = this.#sourceOf(view);
    return source?.isVisible() ? source.rows() : [];
  }

  /** What RBAC surely forbids on one of those rows. */
  async deniedOn(row: TreeEntry | undefined, view?: string): Promise<readonly Ability[]> {
    return this.#sourceOf(view)?.denials.soonOf(row?.node.subject) ?? [];
  }

  #sourceOf(view: string | undefined): RowSource | undefined {
    if (view !== undefined) return this.#views.get(view);
    return this.#emptied?.view.selection.length ? this.#emptied.source : this.#latest;
  }

  dispose(): void {
    for (const listener of this.#listening) listener.dispose();
  }
}

/** The same name is common on another cluster, in another namespace and for another kind. */
function isDocumentOf(row: TreeEntry | undefined, uri: vscode.Uri): boolean {
  const [own, opened] = [row?.node.subject, subjectOfUri(uri)];
  if (!own?.type || !opened?.type) return false;
  return (
    sameKind(own.type, opened.type) &&
    own.cluster === opened.cluster &&
    own.name === opened.name &&
    // The row of a namespace is inside that namespace, and its document is in none.
    own.namespace === (opened.namespace ?? own.namespace)
  );
}

/** A button on a row gets the whole selection too, and must act on its own row. */
export function withSelection(row: TreeEntry, selection: unknown): TreeEntry[] {
  const selected = Array.isArray(selection) && selection.includes(row) ? selection : [];
  return [...new Set([row, ...selected.filter((each) => each instanceof TreeEntry)])];
}

/**
 * The arrow keys move the focus and leave the selection behind, and the API tells only the latter.
 * A view's title buttons get the focused row by this placeholder, which the editor fills in for any
 * command that it runs itself. One that does not know it gives no row.
 */
async function focusedRowOf(view: string): Promise<TreeEntry | undefined> {
  const command = `_kubeops.focusedRow.${randomUUID()}`;
  let focused: unknown;
  const receiver = vscode.commands.registerCommand(command, (row) => void (focused = row));
  try {
    const args = { $treeViewId: view, $focusedTreeItem: true };
    await vscode.commands.executeCommand('runCommands', { commands: [{ command, args }] });
  } finally {
    receiver.dispose();
  }
  return focused instanceof TreeEntry && focused.isAttached ? focused : undefined;
}
