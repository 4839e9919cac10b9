import * as vscode from 'vscode';
import type { RowMenu, RowRequest } from '../../../webview/shared/protocol';
import type { Services } from '../../editor/window/services';
import { Denials } from '../../tree/denials';
import { TreeEntry, type TreeNode } from '../../tree/node';
import { RowFocus, type RowSource } from '../../tree/row-focus';
import { sharedTraits, withContextTraits } from '../../tree/traits';

interface Page {
  readonly tab: vscode.WebviewPanel;
  post(message: RowMenu): void;
}

/** Makes the rows of a page what a row of the tree is to the menus, the keys and the palette. */
export class PageRows implements RowSource, vscode.Disposable {
  readonly denials: Denials;
  readonly #listening: vscode.Disposable;
  #selected: readonly string[] = [];
  #isOpen = true;

  constructor(
    private readonly services: Services,
    private readonly page: Page,
    private readonly nodeOf: (key: string) => TreeNode | undefined,
  ) {
    this.denials = new Denials(services, () => undefined);
    const enter = () => page.tab.active && services.use(RowFocus).enterPage(this);
    this.#listening = page.tab.onDidChangeViewState(enter);
    enter();
  }

  /** A closed tab throws when it is asked. */
  isVisible = () => this.#isOpen && this.page.tab.active;

  rows = () => this.#selected.flatMap((key) => this.#entryOf(key) ?? []);

  async receive(request: RowRequest): Promise<void> {
    if (request.type === 'select') {
      this.#selected = request.keys;
      // So that the first key need not wait for the rules.
      const [focused] = request.keys;
      if (focused) void this.denials.soonOf(this.nodeOf(focused)?.subject);
      if (this.page.tab.active) this.services.use(RowFocus).enterPage(this);
    } else if (request.type === 'open') {
      const entry = this.#entryOf(request.key);
      if (entry?.node.command) await vscode.commands.executeCommand(entry.node.command, entry);
    } else {
      const rows = this.rows();
      const [first] = rows;
      if (!first) return;
      const denied = await this.denials.soonOf(first.node.subject);
      const shared = sharedTraits(rows.map(({ node }) => node.traits ?? ''));
      this.page.post({ type: 'menu', traits: withContextTraits(shared, denied, rows.length > 1) });
    }
  }

  #entryOf(key: string): TreeEntry | undefined {
    const node = this.nodeOf(key);
    return node && new TreeEntry(node);
  }

  dispose(): void {
    this.#isOpen = false;
    this.#listening.dispose();
    this.denials.dispose();
  }
}
