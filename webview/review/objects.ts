import { count } from '../../src/ops/model/words';
import { textField } from '../shared/controls';
import { element, icon, setChildren } from '../shared/dom';
import { healthMark } from '../shared/marks';
import type { HealthMark } from '../shared/protocol';
import type { FieldLine, Row, Section } from './protocol';
import { tell } from './tell';

const SECTIONS: Record<Section, { title: string; done: string; icon: string }> = {
  refused: { title: 'Refused in the dry run', done: 'Refused in the dry run', icon: 'error' },
  delete: { title: 'To delete', done: 'Deletions', icon: 'diff-removed' },
  keep: { title: 'Not deleted', done: 'Not deleted', icon: 'pinned' },
  change: { title: 'To change', done: 'Changes', icon: 'diff-modified' },
  create: { title: 'To create', done: 'New objects', icon: 'diff-added' },
  unchanged: { title: 'Unchanged', done: 'Unchanged', icon: 'dash' },
};
const MOST_FIELDS = 6;
const FILTER_FROM = 15;

interface Drawn {
  readonly look: string;
  readonly element: HTMLElement;
  readonly status: HTMLElement;
  said?: string;
}

/** The objects, in sections. One row is a tab stop, and the arrow keys move among them. */
export class ObjectList {
  readonly #filter = textField('Filter objects', () => this.#arrange());
  readonly #list = element('div', 'objects');
  readonly element = element('section', '', this.#filter.element, this.#list);
  #rows: readonly Row[] = [];
  #drawn = new Map<string, Drawn>();
  #marks = new Map<string, HealthMark>();
  #isUnfolded = false;
  #isAnswered = false;

  constructor() {
    this.#list.addEventListener('keydown', (event) => this.#move(event));
    this.#list.addEventListener('focusin', ({ target }) => {
      if (target instanceof HTMLElement && target.matches('.row')) this.#setTabStop(target);
    });
  }

  show(rows: readonly Row[]): void {
    const known = this.#drawn;
    const focused = [...known].find(([, each]) =>
      each.element.contains(document.activeElement),
    )?.[0];
    this.#rows = rows;
    this.#isAnswered = false;
    this.#drawn = new Map(
      rows.map((row) => {
        const [look, former] = [JSON.stringify(row), known.get(row.key)];
        return [row.key, former?.look === look ? former : { look, ...draw(row) }];
      }),
    );
    this.#filter.element.hidden = rows.length < FILTER_FROM;
    this.#arrange();
    if (focused) this.#drawn.get(focused)?.element.focus();
  }

  /** Once the change is under way, each row says how its object is doing. */
  mark(marks: ReadonlyMap<string, HealthMark>): void {
    for (const [key, drawn] of this.#drawn) {
      const mark = marks.get(key);
      const said = mark && `${mark.state} ${mark.reason}`;
      if (said === drawn.said) continue;
      drawn.said = said;
      drawn.status.replaceChildren(
        ...(mark ? [healthMark(mark), element('span', '', mark.reason)] : []),
      );
    }
    this.#marks = new Map(marks);
    if (!this.#isAnswered)
      for (const box of this.#list.querySelectorAll('input')) box.disabled = true;
    this.#isAnswered = true;
    this.#arrange();
  }

  focus(): void {
    this.#list.querySelector<HTMLElement>('.row[tabindex="0"]')?.focus();
  }

  #arrange(): void {
    const words = this.#filter.value.toLowerCase().match(/\S+/g) ?? [];
    const matches = ({ kind, name, badges }: Row) =>
      words.every((word) => [kind, name, ...badges].join(' ').toLowerCase().includes(word));
    const needsAttention = ({ key }: Row) => (this.#marks.get(key)?.state ?? 'ready') !== 'ready';
    const parts = (Object.keys(SECTIONS) as Section[]).flatMap((section) => {
      const all = this.#rows.filter((row) => row.section === section);
      const isFolded = section === 'unchanged' && !this.#isUnfolded && words.length === 0;
      const shown = all.filter(isFolded ? needsAttention : matches);
      if (all.length === 0) return [];
      return [
        this.#headingOf(section, all, shown),
        ...shown.flatMap(({ key }) => this.#drawn.get(key)?.element ?? []),
      ];
    });
    const hadFocus = document.activeElement?.matches('.fold');
    setChildren(this.#list, parts);
    if (hadFocus) this.#list.querySelector<HTMLElement>('.fold')?.focus();
    const first = this.#list.querySelector<HTMLElement>('.row');
    if (first && !this.#list.querySelector('.row[tabindex="0"]')) this.#setTabStop(first);
  }

  #headingOf(section: Section, all: readonly Row[], shown: readonly Row[]): HTMLElement {
    const title = element('h2', '', SECTIONS[section][this.#isAnswered ? 'done' : 'title']);
    const ticks = all.filter(({ isTicked }) => isTicked !== undefined);
    const going = all.filter(({ isTicked }) => isTicked !== false).length;
    const amount = element(
      'span',
      'count',
      going < all.length ? `${going} of ${all.length}` : String(all.length),
    );
    if (section === 'unchanged') {
      const fold = element(
        'button',
        'section-heading fold',
        icon(this.#isUnfolded ? 'chevron-down' : 'chevron-right'),
        title,
        amount,
      );
      fold.ariaExpanded = String(this.#isUnfolded);
      fold.addEventListener('click', () => {
        this.#isUnfolded = !this.#isUnfolded;
        this.#arrange();
      });
      return fold;
    }
    const heading = element('div', `section-heading ${section}`, title, amount);
    if (ticks.length > 1 && !this.#isAnswered) {
      const keys = shown.filter(({ isTicked }) => isTicked !== undefined).map(({ key }) => key);
      const none = element('button', 'chip', 'Delete None');
      none.addEventListener('click', () => tell({ type: 'tick', keys, isTicked: false }));
      heading.append(element('span', 'choices', none));
    }
    return heading;
  }

  #setTabStop(row: HTMLElement): void {
    for (const { element: other } of this.#drawn.values())
      if (other.tabIndex === 0) other.tabIndex = -1;
    row.tabIndex = 0;
  }

  #move(event: KeyboardEvent): void {
    const stops = [...this.#list.querySelectorAll<HTMLElement>('.row, .fold')];
    const at = stops.findIndex((stop) => stop.contains(event.target as Node));
    const next = {
      ArrowDown: at + 1,
      ArrowUp: at - 1,
      PageDown: at + 15,
      PageUp: at - 15,
      Home: 0,
      End: Infinity,
    }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    stops[Math.max(0, Math.min(stops.length - 1, next))]?.focus();
  }
}

function draw(row: Row): Omit<Drawn, 'look'> {
  const { key, section, kind, name, fields, note, badges, isTicked, hasDiff } = row;
  const box = element('input', '');
  const rest = fields.length - MOST_FIELDS;
  const status = element('span', 'row-status');
  const line = element(
    'div',
    `row ${section}${isTicked === false ? ' spared' : ''}${hasDiff ? ' has-diff' : ''}`,
    isTicked === undefined ? icon(SECTIONS[section].icon) : box,
    element(
      'span',
      'object',
      element('span', 'kind', kind),
      ' ',
      element('strong', '', name),
      ...badges.map((badge) => element('span', 'badge', badge)),
    ),
    status,
    element(
      'span',
      'fields',
      ...fields.slice(0, MOST_FIELDS).map(fieldOf),
      ...(rest > 0 ? [element('span', 'note', `and ${count(rest, 'more field')}`)] : []),
      ...(note ? [element('span', 'note', note)] : []),
    ),
  );
  Object.assign(box, {
    type: 'checkbox',
    checked: isTicked,
    tabIndex: -1,
    ariaLabel: `Delete ${kind} ${name}`,
  });
  box.addEventListener('change', () => tell({ type: 'tick', keys: [key], isTicked: box.checked }));
  const showDiff = () => hasDiff && tell({ type: 'diff', key });
  Object.assign(line, {
    tabIndex: -1,
    role: 'group',
    ariaLabel: `${kind} ${name}`,
    title: hasDiff ? 'Show the diff' : '',
  });
  line.addEventListener(
    'click',
    ({ target }) => target !== box && getSelection()?.isCollapsed !== false && showDiff(),
  );
  line.addEventListener('keydown', (event) => {
    if (event.key === 'Enter' && !event.ctrlKey && !event.metaKey) showDiff();
    if (event.key !== ' ' || event.target === box) return;
    event.preventDefault();
    if (isTicked !== undefined) box.click();
  });
  return { element: line, status };
}

function fieldOf({ type, field, from, to }: FieldLine): HTMLElement {
  const value = (tag: 'del' | 'ins', text: string) => element(tag, '', text || '""');
  const words =
    to === undefined
      ? [element('span', type, type)]
      : from === undefined
        ? [value('ins', to)]
        : [value('del', from), ' → ', value('ins', to)];
  return element('span', 'field', element('span', 'path', field), ' ', ...words);
}
