import { actionButton } from '../shared/blocks';
import { element } from '../shared/dom';
import { connect, heading } from '../shared/host';
import { banner } from '../shared/marks';
import { morphChildren } from '../shared/morph';
import { showMenu } from '../shared/rows';
import { handleLinksAndActions, SectionsView } from '../shared/sections';
import type { Shown, ToPage } from './protocol';

const header = element('header', '');
const notice = banner();
const view = new SectionsView();

function show({ kind, name, actions, sections, warning }: Shown): void {
  morphChildren(header, [
    element('h1', '', name),
    element('span', 'tone dim', kind),
    element('div', 'buttons', ...actions.map((action) => actionButton(action))),
  ]);
  notice.say(warning);
  view.element.classList.toggle('outdated', !sections);
  if (sections) view.show(sections);
}

document.body.append(header, notice.element, view.element, element('footer', 'status', heading));
handleLinksAndActions();
connect((message: ToPage) => (message.type === 'show' ? show(message) : showMenu(message)));
