// For pages whose rows stand for objects, and so have the commands of a row in the tree.
import { send } from './host';
import type { RowMenu, RowRequest } from './protocol';
import { isForTextFields } from './shortcuts';

const ask = (request: RowRequest) => send(request);
let menuAt: MouseEventInit = {};

/** The row with the focus comes first. */
export function selectRows(keys: readonly string[]): void {
  ask({ type: 'select', keys });
}

export function openRow(key: string): void {
  ask({ type: 'open', key });
}

/** What a menu offers depends on the rows' traits, which only the extension knows. */
export function askForMenu(event: MouseEvent): void {
  event.preventDefault();
  event.stopPropagation();
  menuAt = { clientX: event.clientX, clientY: event.clientY, bubbles: true, cancelable: true };
  ask({ type: 'menu' });
}

/** The editor opens its menu for any such event, and takes the keys of its `when` clauses from the target. */
export function showMenu({ traits }: RowMenu): void {
  const target = document.body.appendChild(document.createElement('span'));
  const context = { viewItem: traits, preventDefaultContextMenuItems: true };
  target.dataset.vscodeContext = JSON.stringify(context);
  target.dispatchEvent(new MouseEvent('contextmenu', menuAt));
  target.remove();
}

/** The editor gets every key that reaches the window, and would run a row's command for one that is typed. */
export function takeKeysOnlyIn(rows: Element): void {
  document.body.addEventListener('keydown', (event) => {
    if (isForTextFields(event) && !event.composedPath().includes(rows)) event.stopPropagation();
  });
}
