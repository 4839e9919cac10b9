import { writeSetting } from '../../editor/window/setting-scopes';
import { groupKind } from '../../ops';
import { pinnedNames } from '../../tree/pinned-kinds';
import { command, onRows, type Call } from '../framework';

async function setPinned({ subjects }: Call, isPinned: boolean): Promise<void> {
  const chosen = new Set(subjects.flatMap(({ type }) => (type ? groupKind(type) : [])));
  const others = pinnedNames().filter((name) => !chosen.has(name));
  const names = isPinned ? [...others, ...chosen] : others;
  await writeSetting('Global', 'pinnedKinds', names.length > 0 ? names : undefined);
}

const onKindRows = { effect: 'read', palette: false, severalRows: true, params: {} } as const;

export const pinKind = command({
  ...onKindRows,
  id: 'pinKind',
  title: 'Pin Kind',
  menus: onRows({ on: ['kind'], notState: 'pinned', section: 'view', order: 3 }),
  run: (_values, call) => setPinned(call, true),
});

export const unpinKind = command({
  ...onKindRows,
  id: 'unpinKind',
  title: 'Unpin Kind',
  menus: onRows({ on: ['kind'], state: 'pinned', section: 'view', order: 3 }),
  run: (_values, call) => setPinned(call, false),
});
