import { count } from '../../src/ops/model/words';
import { dropdown, iconButton, toggle, type Control } from '../shared/controls';
import { element } from '../shared/dom';
import type { Level } from './line';
import type { Appearance, Destination, Range, Setup } from './protocol';

const LEVEL_CHOICES: [string, Level | undefined][] = [
  ['All levels', undefined],
  ['Info and above', 'info'],
  ['Warnings and errors', 'warning'],
  ['Errors', 'error'],
];
const TAILS = [100, 1000, 10_000, 100_000];
const SINCES = [60, 300, 900, 3600, 21_600, 86_400];
const TIME_UNITS = [
  ['hour', 3600],
  ['minute', 60],
] as const;

interface ToolbarActions {
  read(range: Range): void;
  setLevel(level: Level | undefined): void;
  setAppearance(appearance: Appearance): void;
  setFollowing(on: boolean): void;
  clear(): void;
  export(to: Destination): void;
}

export interface Toolbar {
  readonly element: HTMLElement;
  showFollowing(on: boolean): void;
}

export function createToolbar(
  setup: Setup,
  searchBox: HTMLElement,
  actions: ToolbarActions,
): Toolbar {
  let { range, appearance } = setup;
  const read = (change: Range) => actions.read((range = { ...range, ...change }));
  const look = (key: keyof Appearance, icon: string, label: string) => {
    const control = toggle(icon, label, (on) =>
      actions.setAppearance((appearance = { ...appearance, [key]: on })),
    );
    control.value = appearance[key];
    return control.element;
  };
  const previous = toggle('history', 'Previous Instance', (on) => read({ previous: on }));
  previous.value = range.previous ?? false;
  const follow = toggle('fold-down', 'Follow', (on) => actions.setFollowing(on));
  const tail = amounts('Tail', TAILS, range.tailLines, describeTail, (tailLines) =>
    read({ tailLines }),
  );
  // "Past 1 hour" means all of that hour, unless a tail is chosen after it.
  const since = amounts('Since', SINCES, range.sinceSeconds, describeSince, (sinceSeconds) => {
    if (sinceSeconds) tail.value = undefined;
    read({ sinceSeconds, tailLines: tail.value });
  });

  const toolbar = element(
    'div',
    'toolbar',
    searchBox,
    group(
      dropdown('Level', LEVEL_CHOICES, undefined, (level) => actions.setLevel(level)).element,
      since.element,
      tail.element,
      previous.element,
    ),
    group(
      follow.element,
      look('timestamps', 'watch', 'Timestamps'),
      look('wrap', 'word-wrap', 'Wrap Lines'),
      look('formatJson', 'json', 'Format JSON Lines'),
      element('span', 'divider'),
      iconButton('clear-all', 'Clear', () => actions.clear()),
      iconButton('copy', 'Copy', () => actions.export('clipboard')),
      iconButton('save', 'Save…', () => actions.export('file')),
      iconButton('go-to-file', 'Open as Text Document', () => actions.export('document')),
    ),
  );
  return { element: toolbar, showFollowing: (on) => (follow.value = on) };
}

function group(...controls: HTMLElement[]): HTMLElement {
  return element('div', 'group', ...controls);
}

/** The usual amounts, the one that the view was opened with, and no limit. */
function amounts(
  label: string,
  usual: readonly number[],
  chosen: number | undefined,
  describe: (amount?: number) => string,
  changed: (amount?: number) => void,
): Control<number | undefined> {
  const limits = [...new Set([...usual, chosen ?? []].flat())].sort((a, b) => a - b);
  const choices = [...limits, undefined].map((amount) => [describe(amount), amount] as const);
  return dropdown(label, choices, chosen, changed);
}

function describeTail(lines?: number): string {
  return lines === undefined ? 'All lines' : `Last ${count(lines, 'line')}`;
}

function describeSince(seconds?: number): string {
  if (seconds === undefined) return 'Any time';
  const [unit, size] = TIME_UNITS.find(([, size]) => seconds % size === 0) ?? ['second', 1];
  return `Past ${count(seconds / size, unit)}`;
}
