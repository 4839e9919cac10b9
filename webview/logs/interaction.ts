import { indexOf, type Line, type Place, type Stretch } from './line';
import type { VirtualList } from './list';
import type { LineSelection } from './selection';
import { shortcutOf } from '../shared/shortcuts';

interface LineActions {
  toggleExpanded(line: Line): void;
  open(line: Place): void;
  copy(stretch: Stretch): void;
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
  const isCursor = ({ serial }: Line) => serial === selection.cursor?.serial;
  const step = (by: number, extend: boolean) => {
    const { lines, inSight } = list;
    const from = inSight.find(isCursor);
    const index = from && indexOf(lines, from) + by;
    select(
      index === undefined ? inSight.at(-1) : lines[Math.max(0, Math.min(lines.length - 1, index))],
      extend,
    );
  };
  const selectEnd = async (fraction: 0 | 1, extend: boolean) => {
    await list.jump(fraction);
    select(list.lines.at(-fraction), extend);
  };
  const follow = () => {
    selection.moveTo(undefined);
    list.following = true;
  };
  const expand = (line = list.lines.find(isCursor)) => {
    if (!line) return;
    list.following = false;
    actions.toggleExpanded(line);
  };
  const copy = () => {
    if (selection.stretch) actions.copy(selection.stretch);
  };

  const keys: Record<string, (shift: boolean) => unknown> = {
    ArrowUp: (shift) => step(-1, shift),
    ArrowDown: (shift) => step(1, shift),
    PageUp: (shift) => step(1 - list.inSight.length, shift),
    PageDown: (shift) => step(list.inSight.length - 1, shift),
    Home: (shift) => selectEnd(0, shift),
    End: (shift) => (shift ? selectEnd(1, true) : follow()),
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
      selection.selectAll();
      list.following = false;
    },
  };

  /** A key that follows Home waits until the first lines are here. */
  let handled: Promise<unknown> = Promise.resolve();
  list.viewport.addEventListener('keydown', (event) => {
    const handler = keys[shortcutOf(event)];
    const copiesText = handler === copy && getSelection()?.isCollapsed === false;
    if (!handler || event.altKey || copiesText) return;
    event.preventDefault();
    event.stopPropagation();
    handled = handled.then(() => handler(event.shiftKey));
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
