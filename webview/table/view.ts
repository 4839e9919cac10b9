import { count } from '../../src/ops/model/words';
import { iconButton, textButton, textField, toggle } from '../shared/controls';
import { element } from '../shared/dom';
import { heading } from '../shared/host';
import { banner } from '../shared/marks';
import { openRow, selectRows, takeKeysOnlyIn } from '../shared/rows';
import { onBackAndForward } from '../shared/steps';
import { shortcutOf } from '../shared/shortcuts';
import { delimited, textOf } from './cells';
import { CommandLine } from './command-line';
import { Grid } from './grid';
import type { Arrival, CommandAnswer, FilterAndOrder, Order, ToHost, Update } from './protocol';

/** A selector is no selector while it is half typed. */
const TYPING_PAUSE_MS = 500;

const KEYS_HINT = 'Press : to change the kind, / to filter, and Space to mark a row';

/** With Shift, as in k9s. A second press turns the order round. */
const SORT_KEYS: Record<string, Order | undefined> = {
  N: { column: 'Name', isDescending: false },
  A: { column: 'Age', isDescending: false },
  S: { column: 'Status', isDescending: false },
  T: { column: 'Restarts', isDescending: true },
  C: { column: 'CPU', isDescending: true },
  M: { column: 'Memory', isDescending: true },
};

/** The whole page: the toolbar, the grid and the status line. */
export class TableView {
  readonly #grid = new Grid({
    sortBy: (column) => this.#sortBy({ column, isDescending: false }),
    open: (key) => {
      if (this.#leaving === undefined) openRow(key);
    },
    selectionChanged: () => {
      this.#sought = undefined;
      this.#tellSelection();
    },
    released: () => this.#draw(0),
  });
  readonly #commandLine = new CommandLine({
    suggest: (text) => this.send({ type: 'suggest', text }),
    run: (text) => this.#leaveFor(text),
    closed: () => this.#grid.element.focus(),
  });
  readonly #back = iconButton('arrow-left', 'Back (Escape)', () => this.#go(-1));
  readonly #kind = textButton('', () => this.#commandLine.open(), 'secondary');
  readonly #scope = textButton('', () => this.send({ type: 'chooseNamespaces' }), 'secondary');
  readonly #unhealthy = toggle('warning', 'Only Unhealthy', () => this.#sift());
  readonly #text = textField('Filter', () => this.#sift(), this.#unhealthy.element);
  readonly #labels = textField('Label selector', () => this.#narrowSoon());
  readonly #fields = textField('Field selector', () => this.#narrowSoon());
  readonly #selectors = [this.#labels, this.#fields].map((each) =>
    element('div', 'search', each.element),
  );
  readonly #banner = banner();
  readonly #empty = element('div', 'empty');
  readonly #tally = element('span', '');
  readonly #note = element('span', 'note');
  #order?: Order;
  #latest?: Update;
  #typing?: number;
  #toldSelection = '';
  /** The line to give the focus to, once it has come. */
  #sought?: string;
  /** Set from a command until its answer: the filter of the table that is being left. */
  #leaving?: string;

  constructor(private readonly send: (message: ToHost) => void) {
    const grid = this.#grid.element;
    const buttons = [
      iconButton('server-environment', 'Choose Clusters…', () => send({ type: 'chooseClusters' })),
      iconButton('list-selection', 'Choose Columns…', () => send({ type: 'chooseColumns' })),
      iconButton('copy', 'Copy as TSV', () => this.#copy('\t')),
      iconButton('table', 'Copy as CSV', () => this.#copy(',')),
    ];
    this.#kind.title = 'Change the Kind (:)';
    this.#kind.hidden = this.#scope.hidden = this.#back.hidden = true;
    const toolbar = element(
      'div',
      'toolbar',
      this.#back,
      this.#kind,
      this.#scope,
      element('div', 'search', this.#text.element),
      ...this.#selectors,
      element('div', 'group', ...buttons),
    );
    document.body.append(
      toolbar,
      this.#commandLine.element,
      this.#banner.element,
      element('div', 'area', grid, this.#empty),
      element('div', 'status', this.#tally, this.#note, heading),
    );
    takeKeysOnlyIn(grid);
    onBackAndForward((step) => this.#go(step));
    grid.addEventListener('keydown', (event) => this.#press(event));
    for (const field of [this.#text, this.#labels, this.#fields])
      field.element.addEventListener('keydown', (event) => {
        if (!['Enter', 'ArrowDown', 'Escape'].includes(event.key)) return;
        event.preventDefault();
        grid.focus();
      });
    addEventListener('focus', () => document.activeElement === document.body && grid.focus());
    if (document.hasFocus()) grid.focus();
  }

  arrive({ given, title, isOwned, canGoBack, focused }: Arrival): void {
    const typedAhead = this.#leaving === undefined ? '' : this.#text.value;
    clearTimeout(this.#typing);
    this.#leaving = undefined;
    this.#sought = focused;
    this.#order = given.order;
    this.#text.value = typedAhead || (given.text ?? '');
    this.#unhealthy.value = given.onlyUnwell ?? false;
    this.#labels.value = given.labelSelector ?? '';
    this.#fields.value = given.fieldSelector ?? '';
    for (const selector of this.#selectors) selector.hidden = isOwned;
    Object.assign(this.#kind, { textContent: title, hidden: false });
    this.#back.hidden = !canGoBack;
    this.clear();
    if (typedAhead) this.#sift();
  }

  clear(): void {
    this.#latest = undefined;
    this.#grid.clear();
    this.#draw(0);
  }

  update(update: Update): void {
    const { lines, held } = this.#grid;
    const isSameShape = update.columns.join() === lines.columns.join();
    const isSettled = this.#latest?.isLoading === false && !update.isLoading;
    const isFirst = !isSettled || lines.shown.length === 0;
    this.#latest = update;
    this.#grid.take(update);
    this.#banner.say(update.problem);
    this.#note.textContent = this.#note.title = update.note ?? KEYS_HINT;
    this.#scope.hidden = !update.scope;
    if (this.#scope.textContent !== update.scope) this.#scope.textContent = update.scope ?? '';
    this.#draw(isSameShape && isSettled ? held : 0, isFirst);
    if (!update.isLoading) this.#sought = undefined;
  }

  answer(answer: CommandAnswer): void {
    this.#commandLine.receive(answer);
    if (answer.type !== 'refused' || this.#leaving === undefined) return;
    this.#text.value = this.#leaving;
    this.#leaving = undefined;
    this.#draw(0);
  }

  get #filterAndOrder(): FilterAndOrder {
    return { text: this.#text.value, onlyUnwell: this.#unhealthy.value, order: this.#order };
  }

  /** What is typed from here on is meant for the next table, and not for a row of this one. */
  #leaveFor(text: string): void {
    this.#leaving ??= this.#text.value;
    this.#text.value = '';
    this.#tellSelection();
    this.send({ type: 'command', text });
  }

  #go(step: -1 | 1): void {
    this.#grid.element.focus();
    this.send({ type: 'go', step });
  }

  #draw(held: number, startsAtTop = false): void {
    if (this.#leaving !== undefined) return;
    const { lines, selection } = this.#grid;
    lines.arrange(this.#filterAndOrder, held);
    selection.catchUp();
    const found = lines.indexOf(this.#sought);
    if (found >= 0) selection.choose(found, 'only');
    else if (startsAtTop) selection.startAtTop();
    this.#grid.draw(this.#order);
    if (found >= 0) this.#grid.showFocused();
    const { isLoading = true, problem } = this.#latest ?? {};
    const none = lines.size > 0 ? 'Nothing matches the filter' : problem ? '' : 'There are none';
    this.#empty.textContent = lines.shown.length > 0 ? '' : isLoading ? 'Loading…' : none;
    this.#tellSelection();
  }

  #tellSelection(): void {
    const { lines, selection } = this.#grid;
    const [{ shown, size }, { focused, isMarking }] = [lines, selection];
    const keys = (this.#leaving === undefined ? selection.chosen : [])
      .map(({ key }) => key)
      .sort((a, b) => Number(b === focused) - Number(a === focused));
    const told = keys.join();
    if (told !== this.#toldSelection) selectRows(keys);
    this.#toldSelection = told;
    const tally = [
      `${shown.length < size ? `${shown.length.toLocaleString('en-US')} of ` : ''}${count(size, 'object')}`,
      this.#latest?.isLoading && 'loading…',
      (isMarking || keys.length > 1) && `${keys.length.toLocaleString('en-US')} selected`,
    ]
      .filter(Boolean)
      .join(' · ');
    if (this.#tally.textContent !== tally) this.#tally.textContent = tally;
  }

  #sortBy(first: Order): void {
    const now = this.#order;
    this.#order =
      now?.column === first.column ? { ...now, isDescending: !now.isDescending } : first;
    this.#sift();
  }

  #sift(): void {
    if (this.#leaving !== undefined) return;
    this.#sought = undefined;
    this.#draw(0, true);
    this.#grid.showFocused();
    this.send({ type: 'sift', filterAndOrder: this.#filterAndOrder });
  }

  #narrowSoon(): void {
    clearTimeout(this.#typing);
    this.#typing = setTimeout(() => {
      const [labelSelector, fieldSelector] = [this.#labels, this.#fields].map(
        ({ value }) => value.trim() || undefined,
      );
      this.send({ type: 'narrow', narrowing: { labelSelector, fieldSelector } });
    }, TYPING_PAUSE_MS);
  }

  #press(event: KeyboardEvent): void {
    const shortcut = shortcutOf(event);
    const action = shortcut.startsWith('Ctrl+') ? this.#shortcut(shortcut) : this.#plainKey(event);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  }

  #shortcut(key: string): (() => void) | undefined {
    return {
      'Ctrl+f': () => this.#startFiltering(),
      'Ctrl+c': () => this.#copy('\t', true),
      'Ctrl+z': () => this.#unhealthy.element.click(),
    }[key];
  }

  #plainKey({ key, shiftKey, altKey }: KeyboardEvent): (() => void) | undefined {
    const order = shiftKey && !altKey ? SORT_KEYS[key] : undefined;
    if (order && this.#grid.lines.columns.includes(order.column)) return () => this.#sortBy(order);
    return {
      ':': () => this.#commandLine.open(),
      '/': () => this.#startFiltering(),
      Escape: () => this.#escape(),
      ...(!altKey && { '0': () => this.send({ type: 'allNamespaces' }) }),
    }[key];
  }

  /** What is typed replaces the filter. */
  #startFiltering(): void {
    this.#text.element.focus();
    this.#text.element.shadowRoot?.querySelector('input')?.select();
  }

  #escape(): void {
    if (!this.#text.value) {
      this.#go(-1);
      return;
    }
    this.#text.value = '';
    this.#sift();
  }

  /** The lines that the user has selected, or with none, all that the filter shows. */
  #copy(separator: ',' | '\t', isAboutFocus = false): void {
    const { lines, selection } = this.#grid;
    const chosen = selection.isDeliberate || isAboutFocus ? selection.chosen : [];
    const copied = chosen.length > 0 ? chosen : lines.shown.filter(({ key }) => lines.has(key));
    const rows = copied.map(({ cells }) => cells.map((cell) => textOf(cell)));
    const text = delimited([lines.columns, ...rows], separator);
    this.send({ type: 'copy', text, lines: rows.length });
  }
}
