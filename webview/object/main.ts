import { actionButton, drawValue } from '../shared/blocks';
import { iconButton } from '../shared/controls';
import { element, icon } from '../shared/dom';
import { connect, heading, send } from '../shared/host';
import { banner, healthMark } from '../shared/marks';
import { morphChildren } from '../shared/morph';
import { askForMenu, selectRows, showMenu } from '../shared/rows';
import { handleLinksAndActions, SectionsView } from '../shared/sections';
import { onBackAndForward, type Step } from '../shared/steps';
import { drawChart } from './load-charts';
import type { ObjectSheet, ToHost, ToPage } from './protocol';

const tell = (message: ToHost) => send(message);
const go = (step: Step) => tell({ type: 'go', step });

const back = iconButton('arrow-left', 'Back (Alt+Left)', () => go(-1));
const forward = iconButton('arrow-right', 'Forward (Alt+Right)', () => go(1));
const more = iconButton('ellipsis', 'More Actions…', () => {
  const { left: clientX, bottom: clientY } = more.getBoundingClientRect();
  selectRows([]);
  askForMenu(new MouseEvent('contextmenu', { clientX, clientY }));
});
const copy = iconButton('copy', 'Copy as Text', () => tell({ type: 'copy' }));
const title = element('div', 'title');
const byline = element('p', 'byline');
const buttons = element('div', 'buttons');
const notice = banner();
const view = new SectionsView(drawChart);

/** By visit. A page comes part by part, so a position is sought until there is enough to scroll to. */
const scrollPositions = new Map<number, number>();
let visit: number | undefined;
let soughtPosition: number | undefined;
let found: number | undefined;

function draw(sheet: ObjectSheet): void {
  const { name, health } = sheet;
  if (sheet.visit !== visit) arriveAt(sheet.visit);
  const state = health && element('span', `state ${health.state}`, healthMark(health), health.word);
  morphChildren(title, [icon(sheet.icon), element('h1', '', name), ...(state ? [state] : [])]);
  morphChildren(byline, [element('span', '', ...drawValue(sheet.byline))]);
  morphChildren(
    buttons,
    sheet.buttons.map((action) => actionButton(action)),
  );
  back.toggleAttribute('disabled', !sheet.canGoBack);
  forward.toggleAttribute('disabled', !sheet.canGoForward);
  notice.say(sheet.problem);
  view.show(sheet.sections);
  if (sheet.sought && sheet.sought.id !== found && view.bringIntoSight(sheet.sought.title)) {
    found = sheet.sought.id;
    soughtPosition = undefined;
  }
  if (soughtPosition === undefined) return;
  view.element.scrollTop = soughtPosition;
  if (view.element.scrollTop >= soughtPosition - 1) soughtPosition = undefined;
}

function arriveAt(next: number): void {
  if (visit !== undefined) scrollPositions.set(visit, view.element.scrollTop);
  visit = next;
  soughtPosition = scrollPositions.get(next) ?? 0;
  // A link that both pages have, such as the namespace's, must not stay the target of the keys.
  if (document.hasFocus()) view.element.focus();
  else if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  selectRows([]);
}

document.body.append(
  element(
    'header',
    '',
    element('div', 'bar', title, element('nav', '', back, forward)),
    byline,
    element('div', 'bar', buttons, more, element('div', 'copying', copy)),
  ),
  notice.element,
  view.element,
  element('div', 'status', heading),
);
onBackAndForward(go);
for (const type of ['wheel', 'pointerdown', 'keydown'])
  view.element.addEventListener(type, () => (soughtPosition = undefined), { passive: true });
view.element.addEventListener('click', ({ target }) => {
  if (target instanceof HTMLButtonElement && target.matches('.choice > *'))
    tell({ type: 'span', seconds: Number(target.value) });
});
addEventListener('focus', () => {
  if (document.activeElement === document.body) view.element.focus();
});
handleLinksAndActions();
connect((message: ToPage) => (message.type === 'menu' ? showMenu(message) : draw(message)));
