import { Chips } from './chips';
import { FilteredLog } from './filtered-log';
import { handleInput } from './interaction';
import type { Level, Line } from './line';
import { VirtualList } from './list';
import type { Matcher } from './matcher';
import type { Appearance, Destination, PageEvent, Setup, ToHost } from './protocol';
import { RowCache } from './row-cache';
import { SearchBox } from './search-box';
import { withoutAnsi } from './segments';
import { LineSelection } from './selection';
import { Sources } from './sources';
import { Status } from './status';
import { createToolbar, type Toolbar } from './toolbar';

/** Nobody reads lines that come this many at a time, and drawing them costs more than taking them. */
const FLOOD_LINES = 1000;
const FLOOD_REDRAW_MS = 250;

/** The page: it joins the lines, the filter and the controls. */
export class LogView {
  readonly #log: FilteredLog;
  readonly #rows: RowCache;
  readonly #toolbar: Toolbar;
  readonly #selection = new LineSelection();
  readonly #chips = new Chips(() => this.#refilter());
  readonly #search = new SearchBox(
    () => this.#refilter(),
    () => this.#list.viewport.focus(),
  );
  readonly #list: VirtualList = new VirtualList({
    lines: () => this.#log.shown,
    rows: (lines) => this.#rowsOf(lines),
    drawn: () => this.#showState(),
  });
  readonly #status = new Status({
    retry: () => this.send({ type: 'read', range: this.setup.range }),
    follow: () => this.#follow(true),
  });
  #sources = new Sources();
  #appearance: Appearance;
  #level?: Level;
  #stopped?: string;

  constructor(
    private setup: Setup,
    matcher: Matcher,
    private readonly send: (message: ToHost) => void,
  ) {
    this.#appearance = setup.appearance;
    this.#log = new FilteredLog(matcher, {
      changed: (added) => this.#list.invalidate(added > FLOOD_LINES ? FLOOD_REDRAW_MS : 0),
      patternFailed: (error) => this.#search.refuse(error),
    });
    this.#rows = new RowCache(this.#log, matcher, () => ({
      ...this.#appearance,
      sources: this.#sources,
    }));
    this.#toolbar = createToolbar(setup, this.#search.element, {
      read: (range) => send({ type: 'read', range }),
      setLevel: (level) => {
        this.#level = level;
        this.#refilter();
      },
      setAppearance: (appearance) => {
        this.#appearance = appearance;
        this.#restyle();
        send({ type: 'appearance', appearance });
      },
      setFollowing: (on) => this.#follow(on),
      clear: () => void this.#log.clear(),
      export: (to) => this.#export(to, this.#chosenLines()),
    });
    handleInput(this.#list, this.#selection, {
      lines: () => this.#log.shown,
      toggleExpanded: (line) => this.#rows.toggleExpanded(line),
      open: (line) => this.#export('document', [line]),
      copy: (lines) => this.#export('clipboard', lines),
    });
    this.#mount();
  }

  reset(setup: Setup): void {
    this.setup = setup;
    this.#sources = new Sources();
    this.#stopped = undefined;
    this.#status.describe(setup);
    this.#follow(true);
    void this.#log.clear(setup.limits);
  }

  /** Resolves once the lines have been sifted. */
  accept(events: readonly PageEvent[]): Promise<void> {
    const known = this.#sources.all.length;
    const lines = events.flatMap((event) => this.#sources.accept(event));
    if (this.#sources.all.length !== known) this.#restyle();
    if (events.some(({ type }) => type !== 'lines')) this.#chips.show(this.#sources);
    return this.#log.add(lines);
  }

  stop(reason: string): void {
    this.#stopped = reason;
    this.#list.invalidate();
  }

  #mount(): void {
    const { viewport, element: list } = this.#list;
    Object.assign(viewport, {
      tabIndex: 0,
      role: 'listbox',
      ariaLabel: 'Log lines',
      ariaMultiSelectable: 'true',
    });
    list.append(this.#status.empty, this.#status.resume);
    document.body.append(
      this.#toolbar.element,
      this.#chips.element,
      this.#status.banner,
      list,
      this.#status.bar,
    );
    document.addEventListener('keydown', (event) => {
      if (event.key !== 'f' || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      this.#search.focus();
    });
    this.#restyle();
    if (document.hasFocus()) viewport.focus();
    addEventListener('focus', () => {
      if (document.activeElement === document.body) viewport.focus();
    });
  }

  #follow(on: boolean): void {
    if (on) this.#selection.moveTo(undefined);
    this.#list.following = on;
  }

  #refilter(): void {
    void this.#log
      .setFilter({
        pattern: this.#search.pattern,
        leastLevel: this.#level,
        pods: new Set(this.#chips.pods),
        containers: new Set(this.#chips.containers),
      })
      .then(() => this.#restyle());
  }

  /** Draws every row anew. */
  #restyle(): void {
    const { classList, style } = this.#list.element;
    const widest = Math.max(
      0,
      ...this.#sources.all.map((source) => this.#sources.labelOf(source).length),
    );
    style.setProperty('--origin-width', `${widest}ch`);
    classList.toggle('with-origin', widest > 0);
    classList.toggle('with-time', this.#appearance.timestamps);
    classList.toggle('wrap', this.#appearance.wrap);
    this.#rows.keepOnly([]);
    this.#list.invalidate();
  }

  #rowsOf(lines: readonly Line[]): HTMLElement[] {
    this.#rows.keepOnly(lines);
    this.#list.viewport.removeAttribute('aria-activedescendant');
    return lines.map((line) => {
      const { element } = this.#rows.rowOf(line);
      const isCursor = line === this.#selection.cursor;
      element.ariaSelected = String(this.#selection.includes(line));
      element.classList.toggle('cursor', isCursor);
      if (isCursor) this.#list.viewport.setAttribute('aria-activedescendant', element.id);
      return element;
    });
  }

  #showState(): void {
    const { buffer, shown } = this.#log;
    const { following } = this.#list;
    this.#toolbar.showFollowing(following);
    this.#status.show({
      sources: this.#sources,
      following,
      previous: this.setup.range.previous ?? false,
      shown: shown.length,
      kept: buffer.lines.length,
      dropped: buffer.dropped,
      stopped: this.#stopped,
    });
  }

  /** A selected range, or else all that passes the filter. One line is only where the cursor is. */
  #chosenLines(): readonly Line[] {
    const selected = this.#selection.among(this.#log.shown);
    return selected.length > 1 ? selected : this.#log.shown;
  }

  #export(to: Destination, lines: readonly Line[]): void {
    if (lines.length === 0) return;
    const withOrigin = this.#sources.all.length > 1;
    const texts = lines.map(({ time, source, text, mark }) => {
      const stamp = this.#appearance.timestamps ? `${new Date(time).toISOString()} ` : '';
      const origin = withOrigin ? `[${source.pod}/${source.container}] ` : '';
      return `${stamp}${origin}${mark ? `--- ${text} ---` : withoutAnsi(text)}\n`;
    });
    this.send({ type: 'export', to, utf8: new TextEncoder().encode(texts.join('')) });
  }
}
