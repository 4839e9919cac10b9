import { textButton, textField, type Control } from '../shared/controls';
import { element, icon } from '../shared/dom';
import { healthMark } from '../shared/marks';
import type { Progress, Sheet } from './protocol';
import { tell } from './tell';
import { askForName } from './wording';

const ACCEPT_KEYS = navigator.userAgent.includes('Mac') ? '⌘Enter' : 'Ctrl+Enter';

/** What is reviewed and where, the buttons, and afterwards how it goes. It stays in sight. */
export class Header {
  readonly #title = element('h1', '');
  readonly #where = element('p', 'where');
  readonly #protection = element('span', '');
  readonly #names = element('div', 'names');
  readonly #buttons = element('div', 'buttons');
  readonly #hint = element('span', 'hint');
  readonly #progress = element('div', 'progress');
  readonly element = element(
    'header',
    '',
    this.#title,
    this.#where,
    this.#names,
    this.#progress,
    element('div', 'bar', this.#buttons, this.#hint),
  );
  #fields = new Map<string, Control<string>>();
  #forward: HTMLElement[] = [];
  #cancel?: HTMLElement;
  #asked?: { readonly serial: number; readonly sheet: Sheet };
  #actions = '';

  constructor() {
    this.#title.tabIndex = -1;
    this.#progress.role = this.#hint.role = 'status';
  }

  ask(serial: number, sheet: Sheet): void {
    const { title, buttons, stance, rows } = sheet;
    this.#asked = { serial, sheet };
    this.#actions = '';
    this.#title.textContent = title;
    this.#where.replaceChildren(...whereOf(sheet, this.#protection));
    this.showProtection(sheet.isProtected);
    this.#progress.hidden = true;
    this.#askForNames(sheet);
    const isAdvised = stance !== 'discouraged';
    this.#forward = buttons.map((label, index) =>
      textButton(
        label,
        () => this.#accept(index),
        index === 0 && isAdvised ? 'primary' : 'secondary',
      ),
    );
    this.#cancel = textButton(
      'Cancel',
      () => tell({ type: 'close' }),
      isAdvised ? 'secondary' : 'primary',
    );
    const diff = textButton('Show Diff', () => tell({ type: 'diff' }), 'secondary');
    diff.hidden = !rows.some(({ hasDiff }) => hasDiff);
    this.#buttons.replaceChildren(...this.#forward, this.#cancel, diff);
    this.#update();
  }

  showProtection(isProtected: boolean): void {
    this.#protection.className = isProtected ? 'protection protected' : 'protection';
    this.#protection.replaceChildren(
      ...(isProtected ? [icon('lock'), 'Protected'] : ['Not protected']),
    );
  }

  report({ phase, state, text, evidence = [], actions }: Progress): void {
    this.#asked = undefined;
    this.#update();
    if (phase === 'previewing') {
      this.#hint.textContent = text;
      return;
    }
    this.#hint.textContent = '';
    this.#names.hidden = true;
    this.#progress.hidden = false;
    this.#progress.className = `progress ${state}`;
    const quoted = evidence.length > 0 ? [element('pre', '', evidence.join('\n'))] : [];
    this.#progress.replaceChildren(
      healthMark({ state, reason: text }),
      element('div', '', text, ...quoted),
    );
    if (this.#actions === JSON.stringify(actions)) return;
    this.#actions = JSON.stringify(actions);
    // The focus must not land on a button that nobody chose.
    if (document.hasFocus() && this.#buttons.contains(document.activeElement)) this.rest();
    this.#buttons.replaceChildren(
      ...actions.map((label, index) =>
        textButton(
          label,
          () => tell({ type: 'act', label }),
          index === 0 && state === 'failed' ? 'primary' : 'secondary',
        ),
      ),
    );
  }

  /** Puts the focus where the next key is most likely wanted. */
  focus(): void {
    const untyped = this.#untyped();
    if (untyped) this.#fields.get(untyped)?.element.focus();
    else
      (this.#asked?.sheet.stance === 'default' && !this.#obstacle()
        ? this.#forward[0]
        : this.#cancel
      )?.focus();
  }

  /** Takes the focus off every button. */
  rest(): void {
    this.#title.focus();
  }

  /** What is advised against takes a second press. */
  acceptByKey(): void {
    const [first] = this.#forward;
    if (this.#asked?.sheet.stance === 'discouraged' && document.activeElement !== first)
      first?.focus();
    else this.#accept(0);
  }

  #accept(button: number): void {
    if (!this.#asked || this.#obstacle()) return;
    const typed = [...this.#fields.values()].map(({ value }) => value);
    tell({ type: 'accept', serial: this.#asked.serial, button, typed });
  }

  #askForNames({ names }: Sheet): void {
    const known = this.#fields;
    this.#fields = new Map();
    this.#names.hidden = names.length === 0;
    this.#names.replaceChildren(
      ...names.map(({ kind, name }) => {
        const field = known.get(name) ?? this.#nameField(kind);
        this.#fields.set(name, field);
        const words = askForName(kind, element('code', '', name));
        return element('label', '', element('span', '', ...words), field.element);
      }),
    );
  }

  #nameField(kind: string): Control<string> {
    const field = textField(`Name of the ${kind}`, () => this.#update());
    field.element.addEventListener('keydown', ({ key, ctrlKey, metaKey }) => {
      if (key !== 'Enter' || ctrlKey || metaKey) return;
      if (this.#untyped()) this.focus();
      else this.acceptByKey();
    });
    return field;
  }

  #untyped(): string | undefined {
    return [...this.#fields].find(([name, { value }]) => value !== name)?.[0];
  }

  #obstacle(): string | undefined {
    if (this.#asked?.sheet.conflicts.some(({ choice }) => !choice))
      return 'Choose what to do about each conflict first.';
    return this.#untyped() && 'Type the name first.';
  }

  #update(): void {
    const obstacle = this.#obstacle();
    for (const button of this.#forward)
      button.toggleAttribute('disabled', !this.#asked || Boolean(obstacle));
    const key = (name: string) => element('kbd', '', name);
    const keys = [
      key(ACCEPT_KEYS),
      ' confirms',
      key('Esc'),
      ' cancels',
      key('D'),
      ' shows the diff',
    ];
    this.#hint.replaceChildren(obstacle ?? element('span', 'keys', ...keys));
  }
}

function whereOf({ namespaces, cluster, server }: Sheet, protection: Node): (Node | string)[] {
  return [
    'On cluster ',
    element('strong', '', cluster),
    ...(namespaces ? [', in ', element('strong', '', namespaces)] : []),
    protection,
    element('span', 'server', server),
  ];
}
