import { eventually } from '../eventually';
import type { Editor } from './editor';
import { exactly, textsOf, type Label } from './parts';

/** The editor area. Methods without a path act on the active editor. */
export class Documents {
  constructor(private readonly editor: Editor) {}

  /** Opens a file of the workspace, and puts the focus in it. */
  async open(path: string): Promise<void> {
    await this.editor.evaluate(async (vscode, path) => {
      const uri = vscode.Uri.joinPath(vscode.workspace.workspaceFolders![0].uri, path);
      await vscode.window.showTextDocument(uri, { preview: false });
    }, path);
  }

  /** The text of the rendered preview that is in sight. */
  rendered() {
    return this.editor.evaluate(({ window }) =>
      window.visibleTextEditors
        .find(({ document }) => document.uri.path.includes('(rendered)'))
        ?.document.getText(),
    );
  }

  active() {
    return this.editor.evaluate(({ window }) => {
      const document = window.activeTextEditor?.document;
      return (
        document && {
          uri: document.uri.toString(true),
          text: document.getText(),
          dirty: document.isDirty,
        }
      );
    });
  }

  /** Replaces the first `from`, and fails if there is none. */
  async replace(from: string, to: string): Promise<void> {
    await this.editor.evaluate(
      async (vscode, { from, to }) => {
        // The editor refuses an edit of text that has changed meanwhile, as a live document's does after a save.
        for (let tries = 0; tries < 3; tries++) {
          const editor = vscode.window.activeTextEditor;
          const start = editor?.document.getText().indexOf(from) ?? -1;
          if (!editor || start < 0) throw new Error(`The active editor does not have "${from}".`);
          const { document } = editor;
          const range = new vscode.Range(
            document.positionAt(start),
            document.positionAt(start + from.length),
          );
          if (await editor.edit((edit) => edit.replace(range, to))) return;
        }
        throw new Error('The edit was refused.');
      },
      { from, to },
    );
  }

  async setText(text: string): Promise<void> {
    await this.replace((await this.active())?.text ?? '', text);
  }

  /** Presses Ctrl+S. It does not wait for the save, which may prompt. */
  async save(): Promise<void> {
    await this.editor.command('workbench.action.focusActiveEditorGroup');
    await this.editor.page.keyboard.press('ControlOrMeta+s');
  }

  tabs(): Promise<string[]> {
    return textsOf(this.editor.page.locator('.tabs-container .tab .label-name'));
  }

  /** Both sides of the active diff editor. */
  diff() {
    return this.editor.evaluate(async (vscode) => {
      const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
      if (!(input instanceof vscode.TabInputTextDiff)) return undefined;
      const [original, modified] = await Promise.all(
        [input.original, input.modified].map(async (uri) =>
          (await vscode.workspace.openTextDocument(uri)).getText(),
        ),
      );
      return { original, modified };
    });
  }

  async clickCodeLens(title: Label): Promise<void> {
    await this.editor.page
      .locator('.codelens-decoration a:visible')
      .filter({ hasText: exactly(title) })
      .first()
      .click();
  }

  async waitForLens(text: string | RegExp): Promise<void> {
    const lenses = this.editor.page.locator('.codelens-decoration a:visible');
    await lenses.filter({ hasText: text }).first().waitFor();
  }

  /** Takes a quick fix, with the cursor on the first `text`. */
  async quickFix(text: string, title: string): Promise<void> {
    const { editor } = this;
    await editor.evaluate(({ window, Selection }, text) => {
      const active = window.activeTextEditor!;
      const at = active.document.positionAt(active.document.getText().indexOf(text));
      active.selection = new Selection(at, at);
    }, text);
    await editor.command('workbench.action.focusActiveEditorGroup');
    await editor.command('editor.action.quickFix');
    const rows = editor.page.locator('.action-widget .monaco-list-row');
    await rows.filter({ hasText: title }).waitFor();
    const focused = rows.and(editor.page.locator('.focused'));
    await eventually(
      async () =>
        (await focused.innerText()).includes(title) ||
        editor.page.keyboard.press('ArrowDown').then(() => false),
    );
    await editor.page.keyboard.press('Enter');
  }

  /** Closes every tab, and drops unsaved changes. */
  async closeAll(): Promise<void> {
    await this.editor.evaluate(async ({ window, commands }) => {
      for (let left = window.tabGroups.all.flatMap(({ tabs }) => tabs).length; left > 0; left--) {
        await commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
      }
    });
  }
}
