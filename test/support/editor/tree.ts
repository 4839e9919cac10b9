import { selectors, type Locator } from 'playwright-core';
import { eventually } from '../eventually';
import { exactly, Menu, Part, WAIT_SECONDS, type Label } from './parts';

const REST = { quietMs: 600, longestMs: 3000 };

/** The labels from the root down to a row. */
export type Path = Label[];

/**
 * Runs in the page, and finds rows by path. A tree there is a flat list of just the rows in sight,
 * so ancestry has to be read from their order and levels.
 */
function treeSelector() {
  function queryAll(root: Element, selector: string): Element[] {
    const patterns = selector.split('/').map((step) => {
      const [source, flags] = step.split(':').map(decodeURIComponent);
      return new RegExp(source, flags);
    });
    const rows = [...root.querySelectorAll<HTMLElement>('.monaco-list-row')];
    rows.sort((a, b) => Number(a.dataset.index) - Number(b.dataset.index));

    const trail: boolean[] = [];
    const found: { row: Element; depth: number; unseen: number }[] = [];
    for (const row of rows) {
      const depth = Number(row.getAttribute('aria-level'));
      trail.length = depth;
      // A label that is shortened is spoken whole.
      const spoken = row.getAttribute('aria-label')?.split(', ')[0];
      const labels = [row.querySelector('.label-name')?.textContent, spoken];
      trail[depth - 1] = labels.some((label) => patterns[depth - 1]?.test(label ?? ''));
      if (!trail.includes(false)) found.push({ row, depth, unseen: trail.indexOf(true) });
    }
    // Ancestors that are scrolled away are taken on trust, unless a better-known match is in sight.
    const fewest = Math.min(...found.map(({ unseen }) => unseen));
    return found
      .filter(({ depth, unseen }) => depth === patterns.length && unseen === fewest)
      .map(({ row }) => row);
  }
  return { queryAll, query: (root: Element, selector: string) => queryAll(root, selector)[0] };
}

let registered: Promise<void> | undefined;

export function registerTreeSelector(): Promise<void> {
  // tsx, which runs the script for the pictures, wraps each named function in a call of __name.
  const content = `((__name) => (${treeSelector})())((fn) => fn)`;
  return (registered ??= selectors.register('tree', { content }));
}

/** A view of the Kube Ops side bar. Actions first open it, expand the ancestors and scroll. */
export class Tree extends Part {
  constructor(
    window: ConstructorParameters<typeof Part>[0],
    private readonly title: string,
  ) {
    super(window);
  }

  /** The whole view, with its welcome text if it has no rows. */
  get pane(): Locator {
    const header = this.page.locator(`.pane-header[aria-label*="${this.title}" i]`);
    return this.page
      .locator('.sidebar [id="workbench.view.extension.kubeops"] .pane')
      .filter({ has: header });
  }

  async show(): Promise<void> {
    const tab = this.page.locator('.activitybar [role=tab]', {
      has: this.page.locator('[aria-label^="Kube Ops"]'),
    });
    if ((await tab.getAttribute('aria-selected')) !== 'true') await tab.click();
    await this.pane.waitFor();
    await this.pane.evaluate((pane) => {
      if (pane.dataset.drawnAt) return;
      pane.dataset.drawnAt = String(Date.now());
      const drawing = new MutationObserver(() => (pane.dataset.drawnAt = String(Date.now())));
      drawing.observe(pane, { childList: true, subtree: true });
    });
    const folded = this.pane.locator('.pane-header[aria-expanded=false]:visible');
    if ((await folded.count()) > 0) await folded.click();
  }

  /** The rows at `path` that are in sight now. It expands nothing. */
  rows(path: Path): Locator {
    const encode = (text: string) =>
      encodeURIComponent(text).replace(/['()]/g, (c) => `%${c.charCodeAt(0).toString(16)}`);
    const steps = path.map(exactly).map(({ source, flags }) => `${encode(source)}:${flags}`);
    return this.pane.locator(`tree=${steps.join('/')}`);
  }

  /** Brings the first row at `path` into sight, waiting for it if need be. */
  async reveal(path: Path): Promise<Locator> {
    await this.show();
    for (let depth = 1; depth < path.length; depth++)
      await this.setExpanded(path.slice(0, depth), true);
    return this.scrollTo(path);
  }

  async expand(path: Path): Promise<void> {
    await this.reveal(path);
    await this.setExpanded(path, true);
  }

  async collapse(path: Path): Promise<void> {
    await this.reveal(path);
    await this.setExpanded(path, false);
  }

  /** The labels of the children in sight, with pods' names whole. They may still be loading: poll it. */
  async children(path: Path = []): Promise<string[]> {
    await (path.length > 0 ? this.expand(path) : this.show());
    return this.rows([...path, /^/]).evaluateAll((rows) =>
      rows.map((row) => {
        const label = row.querySelector('.label-name')!.textContent!;
        return /….+/.test(label) ? row.getAttribute('aria-label')!.split(', ')[0] : label;
      }),
    );
  }

  /** What a row shows. `icon` is a codicon's name, and `spoken` is what a screen reader says. */
  async read(path: Path) {
    return (await this.reveal(path)).evaluate((row) => ({
      label: row.querySelector('.label-name')!.textContent!,
      description: row.querySelector('.label-description')?.textContent ?? '',
      icon: /codicon-(\S+)/.exec(
        row.querySelector('.custom-view-tree-node-item-icon')!.className,
      )?.[1],
      spoken: row.getAttribute('aria-label'),
    }));
  }

  async click(path: Path, options?: Parameters<Locator['click']>[0]): Promise<void> {
    const row = await this.reveal(path);
    // The tooltip of the row that the mouse was left on may cover this one, and may come late.
    await eventually(async () => {
      await this.page.mouse.move(0, 0);
      await row
        .locator('.label-name')
        .click({ position: { x: 4, y: 8 }, timeout: 5000, ...options });
    }, WAIT_SECONDS);
  }

  /** Makes these rows the selection, without opening them. */
  async select(...paths: Path[]): Promise<void> {
    await this.show();
    await this.pane.locator('.monaco-list').press('Escape');
    for (const path of paths) await this.click(path, { modifiers: ['ControlOrMeta'] });
  }

  /**
   * Right-clicks a row and chooses an entry. Several labels lead through submenus. It starts again
   * if the row has moved from under the pointer, or does not offer the entry yet.
   */
  async menu(path: Path, ...labels: Label[]): Promise<void> {
    const menu = new Menu(this.window);
    await eventually(async () => {
      await menu.close();
      await this.click(path, { button: 'right' });
      await menu.items();
      await this.atRest();
      const row = this.rows(path).first();
      if (!(await row.evaluate(({ classList }) => classList.contains('focused'))))
        throw new Error(`The menu is not that of ${path.join(' > ')}.`);
      await menu.choose(...labels);
    }, WAIT_SECONDS);
  }

  /** The entries of a row's context menu, with those of the submenu at `labels`. */
  async menuItems(path: Path, ...labels: Label[]): Promise<string[]> {
    await this.menu(path, ...labels);
    const menu = new Menu(this.window);
    const items = await menu.items();
    await menu.close();
    return items;
  }

  /** Clicks a button on a row. */
  async inline(path: Path, title: Label): Promise<void> {
    const row = await this.reveal(path);
    // Its key follows in brackets.
    const name = new RegExp(exactly(title).source.replace(/\$$/, '(\\(\\w+\\))?$'));
    await this.atRest();
    await eventually(async () => {
      // A row above may come or go, and take this one from under the pointer.
      await row.hover();
      await row.getByRole('button', { name }).click({ timeout: 5000 });
    }, WAIT_SECONDS);
  }

  /** Clicks a button in the view's title bar. */
  async titleAction(title: string | RegExp): Promise<void> {
    await this.show();
    await this.pane.hover();
    const bars = this.pane.locator('.pane-header').or(this.page.locator('.sidebar .title-actions'));
    await bars.getByRole('button', { name: title }).first().click();
  }

  /**
   * The editor gives a command no row while it redraws that row's parent, and one redraw often
   * brings the next. This waits for them to end, though not for long in a tree that keeps changing.
   */
  private async atRest(): Promise<void> {
    await this.pane.evaluate(async (pane, { quietMs, longestMs }) => {
      const began = Date.now();
      while (Date.now() - Number(pane.dataset.drawnAt) < quietMs && Date.now() - began < longestMs)
        await new Promise(requestAnimationFrame);
    }, REST);
  }

  private async setExpanded(path: Path, expanded: boolean): Promise<void> {
    await eventually(async () => {
      const row = await this.scrollTo(path);
      const isDone = async () =>
        (await row.getAttribute('aria-expanded', { timeout: 2000 })) === String(expanded);
      if (await isDone()) return true;
      await row.locator('.monaco-tl-twistie.collapsible').click({ timeout: 5000 });
      return eventually(isDone, 3);
    }, WAIT_SECONDS);
  }

  private async scrollTo(path: Path): Promise<Locator> {
    const row = this.rows(path).first();
    await eventually(async () => {
      const list = this.pane.locator('.monaco-list');
      if ((await row.count()) === 0) await list.evaluate(scrollOn, 0);
      if ((await row.count()) > 0) {
        const [hidden] = await row.evaluateAll((rows) => {
          const list = rows[0]?.closest('.monaco-list');
          const sticky = list?.querySelector('.monaco-tree-sticky-container:not(.empty)');
          const top = (list?.getBoundingClientRect().top ?? 0) + (sticky?.clientHeight ?? 0);
          return rows.map((each) => top - each.getBoundingClientRect().top);
        });
        // A row that is partly under the view's header or a sticky row takes no click.
        if (hidden > 1) await list.evaluate(scrollOn, -hidden);
        return;
      }
      const inSight = await this.pane.locator('.monaco-list-row').allInnerTexts();
      throw new Error(
        `No row ${path.join(' > ')}. In sight: ${inSight.join(', ').replace(/\s+/g, ' ')}`,
      );
    }, WAIT_SECONDS);
    return row;
  }
}

/** Runs in the page. Scrolls a list by some pixels. With 0, down by half its height, or from its end to its top. */
function scrollOn(list: Element, pixels: number): void {
  const rows = list.querySelector<HTMLElement>('.monaco-list-rows')!;
  const atEnd = rows.offsetHeight + rows.offsetTop <= list.clientHeight + 1;
  const deltaY = pixels || (atEnd ? -rows.offsetHeight : list.clientHeight / 2);
  const wheel = new WheelEvent('wheel', { deltaY, bubbles: true, cancelable: true });
  // VS Code prefers this older field, where 120 stands for 50 pixels up.
  rows.dispatchEvent(Object.defineProperty(wheel, 'wheelDeltaY', { value: (-deltaY * 120) / 50 }));
}
