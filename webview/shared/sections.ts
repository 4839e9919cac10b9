import type { Block, Section, TimeChart } from '../../src/ops/reports/sections';
import { drawBlock, keyed } from './blocks';
import { element, icon } from './dom';
import { send } from './host';
import { morphChildren } from './morph';
import type { SectionsRequest } from './protocol';
import { askForMenu, openRow, selectRows } from './rows';

/** Draws a chart into its holder, which stays the same element for as long as the chart is shown. */
export type DrawChart = (chart: TimeChart, holder: HTMLElement) => void;

const CONTROLS = 'a, button';
const STEPS: Record<string, number | undefined> = { ArrowDown: 1, ArrowUp: -1 };

/** The one renderer of sections. An update keeps the focus, the scroll position and what is folded. */
export class SectionsView {
  readonly element = element('main', 'sections');
  /** By title: what the user has folded or unfolded. */
  readonly #folds = new Map<string, boolean>();
  #sections: readonly Section[] = [];

  constructor(private readonly drawChart?: DrawChart) {
    this.element.tabIndex = -1;
    this.element.addEventListener('click', ({ target }) => {
      const heading = closest(target, '.fold');
      if (!heading) return;
      this.#folds.set(heading.dataset.key ?? '', heading.ariaExpanded === 'true');
      this.show(this.#sections);
    });
    this.element.addEventListener('keydown', (event) => this.#step(event));
  }

  show(sections: readonly Section[]): void {
    this.#sections = sections;
    const charts = new Map<string, TimeChart>();
    const draw = (block: Block, place: string) => {
      if (block.type !== 'chart') return drawBlock(block);
      const key = `${place} ${block.chart.title}`;
      charts.set(key, block.chart);
      return keyed(key, element('div', 'chart'));
    };
    morphChildren(
      this.element,
      sections.map((section) => this.#drawSection(section, draw)),
    );
    for (const holder of this.element.querySelectorAll<HTMLElement>('section > .chart')) {
      const chart = charts.get(holder.dataset.key ?? '');
      holder.dataset.foreign = '';
      if (chart) this.drawChart?.(chart, holder);
    }
  }

  /** Unfolds a section and scrolls to it. False if the page does not have it yet. */
  bringIntoSight(title: string): boolean {
    const index = this.#sections.findIndex((section) => section.title === title);
    if (index < 0) return false;
    this.#folds.set(title, false);
    this.show(this.#sections);
    this.element.children[index]?.scrollIntoView();
    return true;
  }

  #drawSection(
    { title, count, blocks, isFolded = false, isCompact }: Section,
    draw: (block: Block, place: string) => HTMLElement,
  ): HTMLElement {
    const isOpen = !(this.#folds.get(title) ?? isFolded);
    const drawn = isOpen ? blocks.map((block) => draw(block, title)) : [];
    if (!title) return element('section', '', ...drawn);
    const fold = element('button', 'fold', icon(isOpen ? 'chevron-down' : 'chevron-right'), title);
    fold.ariaExpanded = String(isOpen);
    if (count !== undefined) fold.append(element('span', 'count', count.toLocaleString('en-US')));
    return keyed(
      title,
      element(
        'section',
        isCompact ? 'compact' : '',
        element('h2', '', keyed(title, fold)),
        ...drawn,
      ),
    );
  }

  /** On a link or a button, the arrow keys go to the next. Elsewhere they scroll. */
  #step(event: KeyboardEvent): void {
    const [step, from] = [STEPS[event.key], closest(event.target, CONTROLS)];
    if (!step || !from || event.altKey) return;
    const controls = [...this.element.querySelectorAll<HTMLElement>(CONTROLS)];
    const next = controls[controls.indexOf(from) + step];
    if (next) event.preventDefault();
    next?.focus();
  }
}

function closest(target: EventTarget | null, selector: string): HTMLElement | undefined {
  return (target instanceof Element && target.closest<HTMLElement>(selector)) || undefined;
}

/** Makes the page's links and action buttons work. The link with the focus is the selected row. */
export function handleLinksAndActions(): void {
  const ask = (request: SectionsRequest) => send(request);
  const linkAt = (target: EventTarget | null) => closest(target, 'a')?.dataset.key;
  const select = (target: EventTarget | null) => selectRows([linkAt(target) ?? []].flat());
  const { body } = document;
  body.addEventListener('click', ({ target }) => {
    const [link, action] = [linkAt(target), closest(target, '.action')?.dataset.key];
    if (link) openRow(link);
    else if (action) ask({ type: 'act', key: action });
  });
  body.addEventListener('keydown', ({ key, target }) => {
    if (key === 'Enter') closest(target, 'a')?.click();
  });
  body.addEventListener('focusin', ({ target }) => select(target));
  // The editor's menu and palette take the focus from the window, and the link must stay selected.
  body.addEventListener('focusout', () => setTimeout(() => select(document.activeElement)));
  body.addEventListener('contextmenu', (event) => {
    // This one comes from `showMenu`, and is meant for the editor.
    if (closest(event.target, '[data-vscode-context]')) return;
    // Selected text keeps the editor's own menu, which has Copy.
    if (!linkAt(event.target) && getSelection()?.isCollapsed === false) return;
    select(event.target);
    askForMenu(event);
  });
}
