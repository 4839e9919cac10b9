import { Chips } from './chips';
import { handleInput } from './interaction';
import { compareLines, placeOf, type Level, type Line, type Stretch } from './line';
import { VirtualList } from './list';
import type { Appearance, Destination, LogState, Setup, ToHost, ToPage } from './protocol';
import { RowCache } from './row-cache';
import { SearchBox } from './search-box';
import { LineSelection } from './selection';
import { Sources } from './sources';
import { Status } from './status';
import { createToolbar, type Toolbar } from './toolbar';
import { shortcutOf } from '../shared/shortcuts';

const CONNECTING: LogState = {
  sources: [],
  listed: false,
  shown: 0,
  kept: 0,
  dropped: 0,
  isTailReached: false,
};

/** The page: it joins the lines in sight and the controls. */
export class LogView {
  readonly #rows: RowCache;
  readonly #toolbar: Toolbar;
  readonly #selection = new LineSelection();
  readonly #chips = new Chips(() => this.#refilter());
  readonly #search = new SearchBox(
    () => this.#refilter(),
    () => this.#list.viewport.focus(),
  );
  readonly #list: VirtualList = new VirtualList({
    look: (visibleRange) => this.send({ type: 'look', visibleRange }),
    rows: (lines) => this.#rowsOf(lines),
    drawn: () => this.#showState(),
  });
  readonly #status = new Status({
    retry: () => this.send({ type: 'read', range: this.setup.range }),
    follow: () => this.#follow(true),
  });
  #sources = new Sources([]);
  #appearance: Appearance;
  #level?: Level;
  #state = CONNECTING;

  constructor(
    private setup: Setup,
    private readonly send: (message: ToHost) => void,
  ) {
    this.#appearance = setup.appearance;
    this.#rows = new RowCache(
      () => ({ ...this.#appearance, sources: this.#sources }),
      (texts) => {
        if (this.#search.search) send({ type: 'highlight', texts });
        return this.#search.search !== undefined;
      },
    );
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
      clear: () => send({ type: 'clear' }),
      export: (to) => this.#export(to, this.#severalSelected()),
    });
    handleInput(this.#list, this.#selection, {
      toggleExpanded: (line) => this.#rows.toggleExpanded(line),
      open: (line) => this.#export('document', [placeOf(line), placeOf(line)]),
      copy: (stretch) => this.#export('clipboard', stretch),
    });
    this.#mount();
  }

  receive(message: ToPage): void {
    switch (message.type) {
      case 'reset':
        this.setup = message.setup;
        this.#setState(CONNECTING);
        this.#follow(true);
        break;
      case 'show':
        this.#setState(message.state);
        this.#list.show(message.excerpt, message.state.shown);
        break;
      case 'highlights':
        this.#rows.highlight(message.spans);
        break;
      case 'refused':
        this.#search.refuse(message.reason);
        this.#refilter();
    }
  }

  #setState(state: LogState): void {
    const former = this.#state.sources;
    this.#state = state;
    if (JSON.stringify(state.sources) === JSON.stringify(former)) return;
    this.#sources = new Sources(state.sources);
    this.#chips.show(this.#sources, state.sources);
    if (state.sources.length !== former.length) this.#restyle();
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
      if (shortcutOf(event) !== 'Ctrl+f') return;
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
    const filter = {
      search: this.#search.search,
      leastLevel: this.#level,
      pods: [...this.#chips.pods],
      containers: [...this.#chips.containers],
    };
    this.send({ type: 'filter', filter });
    this.#restyle();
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
      const isCursor = line.serial === this.#selection.cursor?.serial;
      element.ariaSelected = String(this.#selection.includes(line));
      element.classList.toggle('cursor', isCursor);
      if (isCursor) this.#list.viewport.setAttribute('aria-activedescendant', element.id);
      return element;
    });
  }

  #showState(): void {
    const { following } = this.#list;
    this.#toolbar.showFollowing(following);
    this.#status.show({ ...this.#state, ...this.setup.range, following });
  }

  /** One selected line is only where the cursor is. */
  #severalSelected(): Stretch | undefined {
    const { stretch } = this.#selection;
    return stretch && compareLines(...stretch) < 0 ? stretch : undefined;
  }

  #export(to: Destination, selection?: Stretch): void {
    this.send({ type: 'export', to, selection, timestamps: this.#appearance.timestamps });
  }
}
