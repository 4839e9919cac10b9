import { drawValue } from '../shared/blocks';
import { iconButton } from '../shared/controls';
import { element, icon } from '../shared/dom';
import { connect, heading, send } from '../shared/host';
import { banner } from '../shared/marks';
import type { Entry, Folder, ToHost, ToPage } from './protocol';

const tell = (message: ToHost) => send(message);

const title = element('h1', '');
const usage = element('span', '');
const through = element('span', '');
const trail = element('nav', '');
const notice = banner();
const list = element('div', 'files');
const remark = element('p', 'tone dim');
let shown: Folder | undefined;

const rows = () => [...list.children] as HTMLElement[];

function drawRow({ name, isFolder, size, modified }: Entry): HTMLElement {
  const download = iconButton('cloud-download', `Download ${name}`, () =>
    tell({ type: 'download', name }),
  );
  download.tabIndex = -1;
  const row = element(
    'div',
    'file',
    icon(isFolder ? 'folder' : 'file'),
    element('span', 'name', name),
    element('span', 'size', size),
    element('span', 'tone dim', modified),
    download,
  );
  Object.assign(row, { role: 'option', tabIndex: -1 });
  row.dataset.name = name;
  row.addEventListener('click', (event) => {
    if (!event.composedPath().includes(download)) tell({ type: 'open', name });
  });
  return row;
}

function drawTrail(steps: readonly string[]): (Node | string)[] {
  return [title.textContent, ...steps].flatMap((step, depth) => {
    const link = element('button', '', step);
    link.addEventListener('click', () => tell({ type: 'up', depth }));
    return [link, '/'];
  });
}

function focus(row: HTMLElement | undefined): void {
  if (!row) return;
  list.querySelector('[tabindex="0"]')?.setAttribute('tabindex', '-1');
  row.tabIndex = 0;
  if (document.hasFocus()) row.focus();
}

function show(folder: Folder): void {
  const { steps, entries, more } = folder;
  const isSame = shown?.steps.length === steps.length;
  const earlier = isSame ? focused()?.dataset.name : shown?.steps[steps.length];
  shown = folder;
  notice.say(undefined);
  usage.replaceChildren(...(folder.usage ? drawValue({ meter: folder.usage }) : []));
  trail.replaceChildren(...drawTrail(steps));
  list.replaceChildren(...entries.map(drawRow));
  remark.textContent = more > 0 ? `… and ${more.toLocaleString('en-US')} more` : '';
  if (entries.length === 0) remark.textContent = 'This folder is empty.';
  focus(rows().find(({ dataset }) => dataset.name === earlier) ?? rows()[0]);
}

function focused(): HTMLElement | undefined {
  return rows().find(({ tabIndex }) => tabIndex === 0);
}

function onKey(event: KeyboardEvent): void {
  const isOnButton = (event.target as Element).closest('header, nav') !== null;
  if (isOnButton || event.ctrlKey || event.metaKey || event.altKey) return;
  const [all, row] = [rows(), focused()];
  const [at, name] = [row ? all.indexOf(row) : 0, row?.dataset.name];
  const keys: Record<string, () => unknown> = {
    ArrowDown: () => focus(all[at + 1]),
    ArrowUp: () => focus(all[at - 1]),
    Home: () => focus(all[0]),
    End: () => focus(all.at(-1)),
    Enter: () => name && tell({ type: 'open', name }),
    Backspace: () => tell({ type: 'up', depth: Math.max(0, (shown?.steps.length ?? 0) - 1) }),
    d: () => name && tell({ type: 'download', name }),
    u: () => tell({ type: 'upload' }),
    r: () => tell({ type: 'refresh' }),
  };
  if (!Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  keys[event.key]?.();
}

Object.assign(list, { role: 'listbox', ariaLabel: 'Files' });
const buttons = element(
  'div',
  'buttons',
  iconButton('cloud-upload', 'Upload Here (U)', () => tell({ type: 'upload' })),
  iconButton('refresh', 'Refresh (R)', () => tell({ type: 'refresh' })),
);
document.body.append(
  element('header', '', title, usage, buttons),
  trail,
  notice.element,
  element('div', 'area', list, remark),
  element('footer', 'status', through, heading),
);
addEventListener('keydown', onKey);
addEventListener('focus', () => focused()?.focus());
connect((message: ToPage) => {
  if (message.type === 'folder') show(message);
  else if (message.type === 'failed') notice.say(message.reason);
  else [title.textContent, through.textContent] = [message.name, message.through];
});
