import type * as vscode from 'vscode';
import type { Subject } from '../editor/window/subject';
import type { Disposable } from '../ops';

/** One row, as plain data. It is replaced, never changed, and `key` says which row it is. */
export interface TreeNode {
  /** Unique among its siblings. */
  readonly key: string;
  readonly label: string;
  /** What `label` is short for. It is what is spoken and copied. */
  readonly wholeLabel?: string;
  /** There is nothing below it. */
  readonly isDimmed?: boolean;
  readonly description?: string;
  readonly icon?: vscode.ThemeIcon;
  /** What the menus test: see `traits.ts`. */
  readonly traits?: string;
  /** What a screen reader says besides the label and description. */
  readonly spoken?: string;
  readonly tooltip?: () => vscode.MarkdownString | Promise<vscode.MarkdownString>;
  /** The command that a click runs, with this row as its argument. */
  readonly command?: string;
  readonly subject?: Subject;
  /** For a row that is a button, such as "Show More". It runs on a click. */
  readonly activate?: () => unknown;
  /** Starts following the children, when the row is first expanded. */
  readonly expand?: (changed: () => void) => Branch;
  /** The branch is started again whenever this differs. */
  readonly branchVersion?: string;
}

/** The children of an expanded row. It is disposed soon after they go out of sight. */
export interface Branch extends Disposable {
  /** Undefined until there is something to show. Call `changed` then, and on each change. */
  children(): readonly TreeNode[] | undefined;
}

/** What VS Code holds for a row and passes to commands. It lasts as long as the row does. */
export class TreeEntry {
  readonly id: string;
  children = new Map<string, TreeEntry>();
  branch?: Branch;

  constructor(
    public node: TreeNode,
    readonly parent?: TreeEntry,
  ) {
    this.id = `${parent?.id ?? ''}/${encodeURIComponent(node.key)}`;
  }

  /** False once the row, or one above it, has gone. */
  get isAttached(): boolean {
    const { parent, node } = this;
    return !parent || (parent.children.get(node.key) === this && parent.isAttached);
  }

  /** Stops following everything below this row. */
  release(): void {
    this.branch?.dispose();
    this.branch = undefined;
    for (const child of this.children.values()) child.release();
    this.children.clear();
  }
}
