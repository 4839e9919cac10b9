import { element } from '../shared/dom';
import { connect } from '../shared/host';
import { conflictsOf } from './conflicts';
import { Header } from './header';
import { ObjectList } from './objects';
import type { Progress, Sheet, ToPage, Warning } from './protocol';
import { StrayKeys } from './stray-keys';
import { tell } from './tell';
import { warningsOf } from './warnings';

const header = new Header();
const warnings = element('section', 'notices');
const conflicts = element('section', 'conflicts');
const objects = new ObjectList();
const strayKeys = new StrayKeys(() => header.rest());
let shownSerial: number | undefined;
let phase: Progress['phase'] | undefined;
let shownWarnings: readonly Warning[] = [];

function warn(current: readonly Warning[]): void {
  shownWarnings = current;
  warnings.replaceChildren(...warningsOf(current));
}

function ask(serial: number, sheet: Sheet): void {
  // A preview that the person has not asked for is news, and an Enter on its way was not meant for it.
  if (shownSerial === undefined || phase === 'applying') strayKeys.restart();
  const wasInList = objects.element.contains(document.activeElement) && phase !== 'applying';
  [shownSerial, phase] = [serial, undefined];
  document.body.dataset.phase = 'asking';
  header.ask(serial, sheet);
  warn(sheet.warnings);
  conflicts.replaceChildren(...conflictsOf(sheet.conflicts));
  conflicts.inert = false;
  objects.show(sheet.rows);
  // The toolkit's controls take the focus only once they are drawn.
  if (!wasInList) requestAnimationFrame(focusNextStep);
}

function focusNextStep(): void {
  if (!document.hasFocus() || phase) return;
  const undecided = conflicts.querySelector<HTMLElement>('.open button');
  if (undecided) undecided.focus();
  else header.focus();
}

function report(progress: Progress): void {
  document.body.dataset.phase = phase = progress.phase;
  header.report(progress);
  if (phase === 'previewing') return;
  if (shownWarnings.some(({ expires }) => expires))
    warn(shownWarnings.filter(({ expires }) => !expires));
  conflicts.inert = true;
  objects.mark(new Map(progress.marks));
}

addEventListener('keydown', (event) => {
  const { key, ctrlKey, metaKey, altKey } = event;
  const hasModifier = ctrlKey || metaKey || altKey;
  const isInField = event.composedPath()[0] instanceof HTMLInputElement;
  if (key === 'Enter' && (ctrlKey || metaKey)) header.acceptByKey();
  else if (key === 'Escape' && phase !== 'applying') tell({ type: 'close' });
  else if (key === 'd' && !hasModifier && !isInField) tell({ type: 'diff' });
  else if (key === 'ArrowDown' && !event.defaultPrevented) objects.focus();
  else return;
  event.preventDefault();
});
addEventListener('focus', () => {
  if (document.activeElement === document.body) focusNextStep();
});
const noteFocus = () => document.body.classList.toggle('unfocused', !document.hasFocus());
addEventListener('focus', noteFocus);
addEventListener('blur', noteFocus);
noteFocus();
warnings.ariaLabel = 'Warnings';
document.body.append(header.element, element('main', '', warnings, conflicts, objects.element));
connect(
  (message: ToPage) => {
    if (message.type === 'sheet') ask(message.serial, message.sheet);
    else report(message);
  },
  ({ isProtected }) => header.showProtection(isProtected),
);
