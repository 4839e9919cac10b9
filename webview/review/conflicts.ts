import { element } from '../shared/dom';
import type { Conflict, ConflictChoice } from './protocol';
import { tell } from './tell';

/** The fields that someone else owns, each with a choice. */
export function conflictsOf(conflicts: readonly Conflict[]): HTMLElement[] {
  if (conflicts.length === 0) return [];
  const keys = conflicts.map(({ key }) => key);
  const forAll = [
    choiceButton('Keep All', 'leave', keys),
    choiceButton('Overwrite All', 'take', keys),
  ];
  const heading = element(
    'div',
    'section-heading',
    element('h2', '', 'Conflicts'),
    element('span', 'count', String(conflicts.length)),
  );
  if (conflicts.length > 1) heading.append(element('span', 'choices', ...forAll));
  return [heading, ...conflicts.map(lineOf)];
}

function lineOf({
  key,
  object,
  field,
  owners,
  live,
  wanted,
  displaced,
  choice,
}: Conflict): HTMLElement {
  const code = (text: string) => element('code', '', text);
  const words = [
    `In ${object}, `,
    code(displaced ?? field),
    ' was set',
    ...(live === undefined ? [] : [' to ', code(live)]),
    ` by ${owners}.`,
    ...(displaced ? [' This change replaces it with ', code(field), '.'] : []),
    ...(wanted === undefined || displaced ? [] : [' This change sets it to ', code(wanted), '.']),
  ];
  const buttons = [
    choiceButton('Keep Live Value', 'leave', [key], choice),
    choiceButton('Overwrite', 'take', [key], choice),
  ];
  return element(
    'div',
    `conflict${choice ? '' : ' open'}`,
    element('span', '', ...words),
    element('span', 'choices', ...buttons),
  );
}

function choiceButton(
  label: string,
  choice: ConflictChoice,
  keys: readonly string[],
  chosen?: ConflictChoice,
) {
  const button = element('button', 'chip', label);
  if (keys.length === 1) button.ariaPressed = String(choice === chosen);
  button.addEventListener('click', () => tell({ type: 'resolve', keys, choice }));
  return button;
}
