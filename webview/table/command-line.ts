import { element } from '../shared/dom';
import type { CommandAnswer, Suggestion } from './protocol';

interface Listeners {
  suggest(text: string): void;
  run(text: string): void;
  /** It was closed from the keyboard, and the focus needs a new place. */
  closed(): void;
}

/**
 * Where `:` is answered. It is part of the page, because the editor's own prompt opens a moment
 * later, and the letters typed until then would run commands on a row.
 */
export class CommandLine {
  readonly #input = element('input', '');
  readonly #list = element('div', 'suggestions');
  readonly #problem = element('div', 'refusal');
  readonly element = element(
    'div',
    'command-line',
    element('label', '', ':', this.#input),
    this.#problem,
    this.#list,
  );
  #items: readonly Suggestion[] = [];
  #active = 0;
  /** The suggestions can be a keystroke behind, so Enter takes one only if an arrow chose it. */
  #isChosen = false;

  constructor(private readonly listeners: Listeners) {
    Object.assign(this.#input, {
      role: 'combobox',
      ariaLabel: 'Kind, namespace and clusters',
      ariaExpanded: 'true',
      placeholder: 'pods, deploy shop, svc all, po app=web, po @dev @prod',
      spellcheck: false,
    });
    this.#input.setAttribute('aria-controls', 'suggestions');
    Object.assign(this.#list, { id: 'suggestions', role: 'listbox' });
    this.#problem.role = 'alert';
    this.element.hidden = true;
    this.#input.addEventListener('input', () => this.#type(this.#input.value));
    this.#input.addEventListener('keydown', (event) => this.#press(event));
    this.#input.addEventListener('blur', () => (this.element.hidden = true));
    this.#list.addEventListener('mousedown', (event) => event.preventDefault());
  }

  open(text = ''): void {
    this.element.hidden = false;
    this.#show([]);
    this.#type(text);
    this.#input.focus();
  }

  receive(answer: CommandAnswer): void {
    if (answer.type === 'refused') {
      this.open(answer.text);
      this.#problem.textContent = answer.problem;
    } else if (answer.text === this.#input.value) this.#show(answer.items);
  }

  #type(text: string): void {
    if (this.#input.value !== text) this.#input.value = text;
    this.#problem.textContent = '';
    this.#isChosen = false;
    this.listeners.suggest(text);
  }

  #show(items: readonly Suggestion[]): void {
    this.#items = items;
    this.#list.replaceChildren(
      ...items.map(({ label, description, text }, index) => {
        const option = element('div', '', label, element('span', '', description));
        Object.assign(option, { id: `suggestion-${index}`, role: 'option' });
        option.addEventListener('click', () => this.#run(text));
        return option;
      }),
    );
    this.#activate(0);
  }

  #activate(index: number): void {
    this.#active = index;
    for (const [at, option] of [...this.#list.children].entries())
      option.ariaSelected = String(at === index);
    const option = this.#list.children[index];
    option?.scrollIntoView({ block: 'nearest' });
    this.#input.setAttribute('aria-activedescendant', option?.id ?? '');
  }

  #run(text: string): void {
    this.listeners.closed();
    if (text.trim()) this.listeners.run(text);
  }

  #press(event: KeyboardEvent): void {
    if (event.isComposing) return;
    const { length } = this.#items;
    const [typed, active] = [this.#input.value, this.#items[this.#active]?.text];
    const step = { ArrowDown: 1, ArrowUp: length - 1 }[event.key];
    if (step !== undefined) {
      this.#isChosen = true;
      this.#activate((this.#active + step) % (length || 1));
    } else if (event.key === 'Enter') this.#run(this.#isChosen || !typed ? (active ?? '') : typed);
    else if (event.key === 'Tab') this.#type(active ? `${active} ` : typed);
    else if (event.key === 'Escape') this.listeners.closed();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }
}
