import { age, count, listSome, localTime } from '../../src/ops/model/words';
import { dropdown, textField } from '../shared/controls';
import { element, icon, setChildren } from '../shared/dom';
import { connect, heading, send } from '../shared/host';
import { banner } from '../shared/marks';
import type { Entry, ToHost, ToPage } from './protocol';

const ICONS: Record<string, string | undefined> = {
  event: 'bell',
  revision: 'git-commit',
  fields: 'edit',
  container: 'debug-restart',
  helm: 'package',
  journal: 'account',
};
const isChange = ({ group }: Entry) => group === 'change';
const isRoutine = ({ group }: Entry) => group === 'routine';
const KINDS: [string, (entry: Entry) => unknown][] = [
  ['Everything', () => true],
  ['Changes', isChange],
  ['Changes and warnings', (entry) => isChange(entry) || entry.isWarning],
  ['Warnings', (entry) => entry.isWarning],
];

const tell: (message: ToHost) => void = send;
const text = textField('Filter', draw);
const kind = dropdown(
  'Show',
  KINDS.map(([label], index) => [label, index] as const),
  0,
  draw,
);
const notice = banner();
const list = element('div', 'list');
const empty = element('div', 'empty', 'Loading…');
const caveat = element('div', 'caveat');
const tally = element('span', '');
const headings = {
  change: headingOf('Changes', 'Tool'),
  event: headingOf('Events', 'Reported by'),
};
const fold = element('button', 'fold');
/** By all that a row shows, so that one that has not changed keeps its focus. */
let rows = new Map<string, HTMLElement>();
let latest: ToPage | undefined;
/** Until the user chooses, routine events are open only while there is a filter. */
let isUnfolded: boolean | undefined;

function headingOf(title: string, lastColumn: string): HTMLElement {
  return element('div', 'section', element('h2', '', title), element('span', 'by', lastColumn));
}

function draw(): void {
  const { entries, problem } = latest ?? {};
  const words = text.value.toLowerCase().match(/\S+/g) ?? [];
  const shown = (entries ?? []).filter((entry) => {
    const said = [entry.object, entry.summary, entry.by].join(' ').toLowerCase();
    return KINDS[kind.value]?.[1](entry) && words.every((word) => said.includes(word));
  });
  const known = rows;
  rows = new Map();
  const rowFor = (entry: Entry) => {
    const look = JSON.stringify(entry);
    const row = known.get(look) ?? rowOf(entry);
    rows.set(look, row);
    return row;
  };
  const [changes, events] = [shown.filter(isChange), shown.filter((entry) => !isChange(entry))];
  const routine = events.filter(isRoutine);
  const isOpen = isUnfolded ?? words.length > 0;
  fold.ariaExpanded = String(isOpen);
  fold.replaceChildren(
    icon(isOpen ? 'chevron-down' : 'chevron-right'),
    count(routine.length, 'routine event'),
    element(
      'span',
      'reasons',
      listSome([...new Set(routine.flatMap(({ reason }) => reason ?? []))], 6),
    ),
  );
  setChildren(list, [
    ...(changes.length > 0 ? [headings.change] : []),
    ...changes.map(rowFor),
    ...(events.length > 0 ? [headings.event] : []),
    ...(routine.length > 0 ? [fold] : []),
    ...events.filter((entry) => isOpen || !isRoutine(entry)).map(rowFor),
  ]);
  notice.say(problem);
  empty.textContent = shown.length > 0 || problem ? '' : entries ? 'Nothing to show' : 'Loading…';
  tally.textContent = entries ? count(shown.length, 'entry', 'entries') : '';
  tick();
}

function timeCells(time: number | undefined): HTMLElement[] {
  if (time === undefined) return [element('span', 'untimed', 'Time not recorded')];
  const when = element('time', '');
  when.dateTime = new Date(time).toISOString();
  return [when, element('span', 'clock', localTime(time).slice(5, 19))];
}

function rowOf(entry: Entry): HTMLElement {
  const {
    key,
    time,
    source,
    object,
    summary,
    by,
    whyNoTool = '',
    times = 1,
    isWarning,
    opens,
  } = entry;
  const repeats = times > 1 ? [element('span', 'times', `×${times}`)] : [];
  const row = element(
    'button',
    `entry ${source}${isWarning ? ' warning' : ''}`,
    ...timeCells(time),
    icon(isWarning ? 'warning' : (ICONS[source] ?? 'circle')),
    element('span', 'object', object),
    element('span', 'summary', summary, ...repeats),
    by ? element('span', 'by', by) : element('span', 'by unknown', `Not known. ${whyNoTool}`),
  );
  row.title = opens;
  row.addEventListener('click', () => tell({ type: 'open', key }));
  return row;
}

function tick(): void {
  for (const time of list.querySelectorAll('time')) {
    const now = age(time.dateTime);
    if (time.textContent !== now) time.textContent = now;
  }
}

function unfold(isOpen: boolean): void {
  isUnfolded = isOpen;
  draw();
}

fold.addEventListener('click', () => unfold(fold.ariaExpanded !== 'true'));
fold.addEventListener('keydown', ({ key }) => {
  if (key === 'ArrowRight' || key === 'ArrowLeft') unfold(key === 'ArrowRight');
});
list.addEventListener('keydown', (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const stops = [...list.querySelectorAll('button')];
  stops[stops.indexOf(event.target as HTMLButtonElement) + step]?.focus();
});
document.body.append(
  element('div', 'toolbar', element('div', 'search', text.element), kind.element),
  notice.element,
  element('div', 'area', list, empty),
  caveat,
  element('div', 'status', tally, heading),
);
setInterval(tick, 1000);
connect((message: ToPage) => {
  latest = message;
  caveat.textContent = message.caveat;
  draw();
});
