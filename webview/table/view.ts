import { count } from '../../src/ops/model/words';
import { iconButton, textButton, textField, toggle } from '../shared/controls';
import { element } from '../shared/dom';
import { heading } from '../shared/host';
import { banner } from '../shared/marks';
import { selectRows, takeKeysOnlyIn } from '../shared/rows';
import { delimited, textOf } from './cells';
import { Grid } from './grid';
import { Lines } from './lines';
import type { Narrowing, Order, FilterAndOrder, ToHost, Update } from './protocol';

/** A selector is no selector while it is half typed. */
const TYPING_PAUSE_MS = 500;

/** The whole page: the toolbar, the grid and the status line. */
export class TableView {
  readonly #lines = new Lines();
  readonly #grid = new Grid(this.#lines, {
    sortBy: (column) => this.#sortBy(column),
    selectionChanged: () => this.#tellSelection(),
    released: () => this.#draw(0),
  });
  readonly #unhealthy = toggle('warning', 'Only Unhealthy', () => this.#sift());
  readonly #text = textField('Filter', () => this.#sift(), this.#unhealthy.element);
  readonly #labels = textField('Label selector', () => this.#narrowSoon());
  readonly #fields = textField('Field selector', () => this.#narrowSoon());
  readonly #scope = textButton('', () => this.send({ type: 'chooseNamespaces' }), 'secondary');
  readonly #banner = banner();
  readonly #empty = element('div', 'empty');
  readonly #tally = element('span', '');
  readonly #note = element('span', 'note');
  #order?: Order;
  #latest?: Update;
  #typing?: number;
  #toldSelection = '';

  constructor(
    given: FilterAndOrder & Narrowing,
    private readonly send: (message: ToHost) => void,
  ) {
    this.#order = given.order;
    this.#text.value = given.text ?? '';
    this.#unhealthy.value = given.onlyUnwell ?? false;
    this.#labels.value = given.labelSelector ?? '';
    this.#fields.value = given.fieldSelector ?? '';
    const fields = [this.#text, this.#labels, this.#fields];
    const buttons = [
      iconButton('list-selection', 'Choose Columns…', () => send({ type: 'chooseColumns' })),
      iconButton('copy', 'Copy as TSV', () => this.#copy('\t')),
      iconButton('table', 'Copy as CSV', () => this.#copy(',')),
    ];
    this.#scope.hidden = true;
    document.body.append(
      element(
        'div',
        'toolbar',
        this.#scope,
        ...fields.map((field) => element('div', 'search', field.element)),
        element('div', 'group', ...buttons),
      ),
      this.#banner.element,
      element('div', 'area', this.#grid.element, this.#empty),
      element('div', 'status', this.#tally, this.#note, heading),
    );
    takeKeysOnlyIn(this.#grid.element);
    this.#grid.element.addEventListener('keydown', (event) => this.#press(event));
    this.#text.element.addEventListener('keydown', ({ key }) => {
      if (['Enter', 'ArrowDown', 'Escape'].includes(key)) this.#grid.element.focus();
    });
    addEventListener(
      'focus',
      () => document.activeElement === document.body && this.#grid.element.focus(),
    );
    if (document.hasFocus()) this.#grid.element.focus();
  }

  update(update: Update): void {
    const isSameShape = update.columns.join() === this.#lines.columns.join();
    const isSettled = this.#latest?.isLoading === false && !update.isLoading;
    this.#latest = update;
    this.#lines.take(update);
    this.#grid.measure(update.changed);
    this.#banner.say(update.problem);
    this.#note.textContent = update.note ?? '';
    this.#scope.hidden = !update.scope;
    if (this.#scope.textContent !== update.scope) this.#scope.textContent = update.scope ?? '';
    this.#draw(isSameShape && isSettled ? this.#grid.held : 0);
  }

  get #filterAndOrder(): FilterAndOrder {
    return { text: this.#text.value, onlyUnwell: this.#unhealthy.value, order: this.#order };
  }

  #draw(held: number): void {
    const lines = this.#lines;
    lines.arrange(this.#filterAndOrder, held);
    this.#grid.draw(this.#order);
    const { isLoading = true, problem } = this.#latest ?? {};
    const none = lines.size > 0 ? 'Nothing matches the filter' : problem ? '' : 'There are none';
    this.#empty.textContent = lines.shown.length > 0 ? '' : isLoading ? 'Loading…' : none;
    this.#tellSelection();
  }

  #tellSelection(): void {
    const { chosen, focused, shown, size } = this.#lines;
    const keys = chosen
      .map(({ key }) => key)
      .sort((a, b) => Number(b === focused) - Number(a === focused));
    if (keys.join() !== this.#toldSelection) selectRows(keys);
    this.#toldSelection = keys.join();
    this.#tally.textContent = [
      `${shown.length < size ? `${shown.length.toLocaleString('en-US')} of ` : ''}${count(size, 'object')}`,
      this.#latest?.isLoading && 'loading…',
      keys.length > 0 && `${keys.length.toLocaleString('en-US')} selected`,
    ]
      .filter(Boolean)
      .join(' · ');
  }

  #sortBy(column: string): void {
    this.#order = {
      column,
      isDescending: this.#order?.column === column && !this.#order.isDescending,
    };
    this.#sift();
  }

  #sift(): void {
    this.#draw(0);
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
    const withControl = event.ctrlKey || event.metaKey;
    if (event.key === (withControl ? 'f' : '/')) this.#text.element.focus();
    else if (withControl && event.key === 'c') this.#copy('\t');
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  /** The selected lines, or with none, all that the filter shows. */
  #copy(separator: ',' | '\t'): void {
    const { chosen, shown, columns } = this.#lines;
    const lines = chosen.length > 0 ? chosen : shown.filter(({ key }) => this.#lines.has(key));
    const rows = lines.map(({ cells }) => cells.map((cell) => textOf(cell)));
    this.send({ type: 'copy', text: delimited([columns, ...rows], separator), lines: rows.length });
  }
}
