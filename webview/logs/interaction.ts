import { indexOf, type Line } from './line';
import type { VirtualList } from './list';
import type { LineSelection } from './selection';

export interface LineActions {
  lines(): readonly Line[];
  toggleExpanded(line: Line): void;
  open(line: Line): void;
  copy(lines: readonly Line[]): void;
}

/** The mouse and the keyboard in the list of lines. */
export function handleInput(
  list: VirtualList,
  selection: LineSelection,
  actions: LineActions,
): void {
  const select = (line: Line | undefined, extend: boolean) => {
    selection.moveTo(line, extend);
    getSelection()?.removeAllRanges();
    if (line) list.reveal(line);
  };
  const step = (by: number, extend: boolean) => {
    const lines = actions.lines();
    const { cursor } = selection;
    const { inSight } = list;
    const from = cursor && inSight.includes(cursor) ? cursor : undefined;
    const index = from && indexOf(lines, from) + by;
    select(
      index === undefined ? inSight.at(-1) : lines[Math.max(0, Math.min(lines.length - 1, index))],
      extend,
    );
  };
  const follow = () => {
    selection.moveTo(undefined);
    list.following = true;
  };
  const expand = (line = selection.cursor) => {
    if (!line) return;
    list.following = false;
    actions.toggleExpanded(line);
  };
  const copy = () => {
    if (getSelection()?.isCollapsed === false) return false;
    actions.copy(selection.among(actions.lines()));
    return true;
  };

  /** A handler that gives `false` leaves the key to the editor. */
  const keys: Record<string, (shift: boolean) => unknown> = {
    ArrowUp: (shift) => step(-1, shift),
    ArrowDown: (shift) => step(1, shift),
    PageUp: (shift) => step(1 - list.inSight.length, shift),
    PageDown: (shift) => step(list.inSight.length - 1, shift),
    Home: (shift) => select(actions.lines()[0], shift),
    End: (shift) => (shift ? select(actions.lines().at(-1), true) : follow()),
    Escape: follow,
    Enter: () => expand(),
    ' ': () => {
      if (list.following) list.following = false;
      else follow();
    },
    'Ctrl+Home': (shift) => keys.Home?.(shift),
    'Ctrl+End': (shift) => keys.End?.(shift),
    'Ctrl+Enter': () => selection.cursor && actions.open(selection.cursor),
    'Ctrl+c': copy,
    'Ctrl+a': () => {
      selection.moveTo(actions.lines()[0]);
      selection.moveTo(actions.lines().at(-1), true);
      list.following = false;
    },
  };

  list.viewport.addEventListener('keydown', (event) => {
    const handler = keys[`${event.ctrlKey || event.metaKey ? 'Ctrl+' : ''}${event.key}`];
    if (!handler || event.altKey || handler(event.shiftKey) === false) return;
    event.preventDefault();
    event.stopPropagation();
  });
  // Lines must not move away under a drag that selects text.
  list.viewport.addEventListener('pointerdown', ({ target }) => {
    if (list.lineAt(target)) list.following = false;
  });
  list.viewport.addEventListener('click', ({ target, shiftKey }) => {
    const line = list.lineAt(target);
    if (!line || !(target instanceof Element)) return;
    if (target.closest('.twistie')) expand(line);
    else if (target.closest('.more')) actions.open(line);
    else if (shiftKey) select(line, true);
    else selection.moveTo(getSelection()?.isCollapsed === false ? undefined : line);
    list.invalidate();
  });
}
