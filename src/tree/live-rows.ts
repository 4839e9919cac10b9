import { isDeepStrictEqual } from 'node:util';
import { Timer } from '../ops';
import { TreeEntry, type Branch, type TreeNode } from './node';

/** VS Code debounces tree changes by 200 ms, so events that came faster would never be drawn. */
const REDRAW_MS = 220;
/** Changes to rows beyond the shown page draw nothing, but finding that out reads the whole list. */
const RECHECK_MS = 100;
/** Watches outlive a collapse by this long, in case the row is opened again. */
const LINGER_MS = 10_000;
/** After this long, an expanding row says "Loading…", so that it holds up no other row. */
const PATIENCE_MS = 1000;

/** How long the editor may take to draw new rows, and to ask for the children of the expanded ones. */
const SETTLE_MS = 250;

interface Canvas {
  /** Draws these rows and their children again, or without any, the whole tree. */
  redraw(stale: TreeEntry[] | undefined): void;
  /** Stands in for children that are slow to come. */
  readonly loading: TreeNode;
}

/** A tree's rows. It follows only what can be seen, and has only what changed drawn again. */
export class LiveRows {
  readonly root: TreeEntry;
  readonly #expanded = new Set<string>();
  readonly #dirty = new Set<TreeEntry>();
  readonly #waiting = new Map<TreeEntry, () => void>();
  readonly #releases = new Timer((entry: TreeEntry) => {
    if (entry.isAttached) this.reload(entry);
  });
  /** Rows whose children the editor is taking in. It can lose what is redrawn meanwhile. */
  readonly #opening = new Set<TreeEntry>();
  /** Rows that have changed, and have yet to be drawn. */
  readonly #undrawn = new Set<TreeEntry>();
  readonly #settled = new Timer((entry: TreeEntry) => {
    this.#opening.delete(entry);
    if (this.#undrawn.size > 0) this.#throttle.start(0);
  });
  /** Expanded rows whose children the editor should have asked for. It has dropped them, so it is told once more. */
  readonly #unasked = new Timer((entry: TreeEntry) => {
    if (entry.isAttached && this.isExpanded(entry)) this.canvas.redraw([entry]);
  });
  readonly #throttle = new Timer(() => this.#flush());

  constructor(
    key: string,
    expand: (changed: () => void) => Branch,
    private readonly canvas: Canvas,
  ) {
    this.root = new TreeEntry({ key, label: '', expand });
  }

  isExpanded({ id }: TreeEntry): boolean {
    return this.#expanded.has(id);
  }

  async childrenOf(entry = this.root): Promise<TreeEntry[]> {
    this.#unasked.cancel(entry);
    const isNew = !entry.branch;
    if (isNew) this.#opening.add(entry);
    this.#open(entry);
    if (entry.children.size === 0 && isLoading(entry)) await this.#firstChildren(entry);
    if (isNew) this.#settled.debounce(SETTLE_MS, entry);
    // It may have been released meanwhile, and the editor keeps an empty answer for good.
    this.#open(entry);
    this.#reconcile(entry);
    return [...entry.children.values()];
  }

  /** Starts again below `entry`, or everywhere, with new lists and watches. */
  reload(entry = this.root): void {
    entry.release();
    this.#draw([entry]);
  }

  /** Opens the way to the row at the end of a path of keys. */
  async find(keys: readonly string[], signal: AbortSignal): Promise<TreeEntry | undefined> {
    let entry = this.root;
    for (const key of keys) {
      this.#open(entry);
      while (isLoading(entry) && !signal.aborted) await this.#firstChildren(entry);
      this.#draw(this.#reconcile(entry));
      const child = entry.children.get(key);
      if (!child) return undefined;
      entry = child;
    }
    return entry;
  }

  #open(entry: TreeEntry): void {
    if (entry.isAttached) entry.branch ??= entry.node.expand?.(() => this.#changed(entry));
  }

  #draw(stale: TreeEntry[]): void {
    for (const entry of stale) this.#expectAsking(entry);
    if (stale.length > 0) this.canvas.redraw(stale.includes(this.root) ? undefined : stale);
  }

  #expectAsking(entry: TreeEntry): void {
    if (entry.parent && this.isExpanded(entry)) this.#unasked.debounce(PATIENCE_MS, entry);
  }

  #firstChildren(entry: TreeEntry): Promise<void> {
    return new Promise((resolve) => {
      const earlier = this.#waiting.get(entry);
      const done = () => {
        clearTimeout(timer);
        this.#waiting.delete(entry);
        earlier?.();
        resolve();
      };
      const timer = setTimeout(done, PATIENCE_MS);
      this.#waiting.set(entry, done);
    });
  }

  #changed(entry: TreeEntry): void {
    const waiting = this.#waiting.get(entry);
    if (waiting && entry.branch?.children()) waiting();
    this.#dirty.add(entry);
    this.#throttle.start(0);
  }

  #flush(): void {
    const dirty = [...this.#dirty].filter((entry) => entry.branch && !this.#waiting.has(entry));
    this.#dirty.clear();
    for (const row of dirty.flatMap((entry) => this.#reconcile(entry))) this.#undrawn.add(row);
    const due = [...this.#undrawn].filter((row) => !this.#isOpening(row));
    for (const row of due) this.#undrawn.delete(row);
    const stale = due.filter(({ isAttached }) => isAttached);
    if (dirty.length + stale.length > 0)
      this.#throttle.debounce(stale.length > 0 ? REDRAW_MS : RECHECK_MS);
    this.#draw(stale);
  }

  /** The editor is still taking in this row, or rows below it. */
  #isOpening({ id, parent }: TreeEntry): boolean {
    return [...this.#opening].some((each) => each === parent || `${each.id}/`.startsWith(`${id}/`));
  }

  /** Brings the children of `entry` up to date, and gives the rows that must be drawn again. */
  #reconcile(entry: TreeEntry): TreeEntry[] {
    const nodes = entry.branch ? (entry.branch.children() ?? [this.canvas.loading]) : [];
    const previous = entry.children;
    const changed: TreeEntry[] = [];
    entry.children = new Map();
    for (const node of nodes) {
      const child = previous.get(node.key) ?? new TreeEntry(node, entry);
      if (child.node.branchVersion !== node.branchVersion) child.release();
      if (child.node !== node && !looksTheSame(child.node, node)) changed.push(child);
      child.node = node;
      entry.children.set(node.key, child);
    }
    for (const [key, child] of previous) if (!entry.children.has(key)) child.release();
    return isDeepStrictEqual([...previous.keys()], [...entry.children.keys()]) ? changed : [entry];
  }

  setVisible(entry: TreeEntry, inSight: boolean): void {
    if (inSight) {
      this.#expanded.add(entry.id);
      this.#releases.cancel(entry);
      if (!entry.branch) this.#expectAsking(entry);
    } else {
      this.#expanded.delete(entry.id);
      this.#releases.debounce(LINGER_MS, entry);
    }
  }

  dispose(): void {
    this.#throttle.dispose();
    this.#settled.dispose();
    this.#unasked.dispose();
    this.#releases.dispose();
    this.root.release();
  }
}

function isLoading({ branch }: TreeEntry): boolean {
  return branch !== undefined && branch.children() === undefined;
}

function looksTheSame(a: TreeNode, b: TreeNode): boolean {
  return (
    a.label === b.label &&
    a.description === b.description &&
    a.isDimmed === b.isDimmed &&
    a.traits === b.traits &&
    a.spoken === b.spoken &&
    a.branchVersion === b.branchVersion &&
    isDeepStrictEqual(a.icon, b.icon)
  );
}
