// Blocks as elements. They have no listeners: a link or a button carries its key, for `SectionsView`.
import type { Block, Meter, PageAction, Text, Tone, Value } from '../../src/ops/reports/sections';
import { element, icon } from './dom';
import { keyOf } from './protocol';

type Of<Type> = Extract<Block, { type: Type }>;

const ICONS: Record<Tone, string> = {
  ready: 'pass',
  progressing: 'sync',
  failed: 'error',
  warning: 'warning',
  dim: 'info',
};

export function drawBlock(block: Exclude<Block, { type: 'chart' }>): HTMLElement {
  switch (block.type) {
    case 'fields':
      return drawFields(block);
    case 'table':
      return drawTable(block);
    case 'note':
      return drawNote(block);
    case 'choice':
      return drawChoice(block);
    case 'code':
      return element('pre', 'code', block.text);
  }
}

export function keyed<Made extends HTMLElement>(key: string, made: Made): Made {
  made.dataset.key = key;
  return made;
}

export function actionButton(action: PageAction, isPrimary = false): HTMLElement {
  return keyed(
    keyOf(action),
    element('button', isPrimary ? 'action primary' : 'action', action.label),
  );
}

function drawChoice({ label, options, chosen }: Of<'choice'>): HTMLElement {
  const buttons = options.map(({ label, value }) =>
    Object.assign(element('button', '', label), { value, ariaPressed: String(value === chosen) }),
  );
  return Object.assign(element('div', 'choice', ...buttons), { role: 'group', ariaLabel: label });
}

function drawFields({ fields }: Of<'fields'>): HTMLElement {
  const rows = fields.map(([label, ...values]) => {
    const lines = values.map((value) => element('div', '', ...drawValue(value)));
    return keyed(label, element('div', '', element('dt', '', label), element('dd', '', ...lines)));
  });
  return element('dl', '', ...rows);
}

function drawTable({ columns, rows, more }: Of<'table'>): HTMLElement {
  const isFilled = columns.map((_name, index) => rows.some((cells) => cells[index] !== ''));
  const filled = <T>(cells: readonly T[]) => cells.filter((_cell, index) => isFilled[index]);
  const heading = element('tr', '', ...filled(columns).map((name) => element('th', '', name)));
  const body = rows.map((cells) => {
    const row = element('tr', '', ...filled(cells).map(drawCell));
    return keyed(row.querySelector('a')?.dataset.key ?? '', row);
  });
  const table = element('table', '', element('thead', '', heading), element('tbody', '', ...body));
  const rest = more ? [element('p', 'tone dim', `… and ${more.toLocaleString('en-US')} more`)] : [];
  return element('div', 'table', table, ...rest);
}

/** Only a sentence is wrapped, so that it takes the room that names and numbers leave. */
const LONGEST_UNWRAPPED = 40;

function drawCell(value: Value): HTMLElement {
  const cell = element('td', '', ...drawValue(value));
  if (cell.textContent.length > LONGEST_UNWRAPPED) cell.className = 'long';
  return cell;
}

function drawNote({ text, tone, evidence = [], actions = [], isQuiet }: Of<'note'>): HTMLElement {
  const words = element('div', '', element('p', '', ...drawValue(text)));
  if (evidence.length > 0) words.append(element('pre', 'evidence', evidence.join('\n')));
  if (actions.length > 0) {
    const buttons = actions.map((action, index) => actionButton(action, index === 0 && !isQuiet));
    words.append(element('div', 'buttons', ...buttons));
  }
  return !tone || tone === 'dim'
    ? element('div', tone ? 'note tone dim' : 'note', words)
    : element('div', `note callout ${tone}`, icon(ICONS[tone]), words);
}

export function drawValue(value: Value): (Node | string)[] {
  if (typeof value === 'string') return [value];
  if ('meter' in value) return [drawMeter(value.meter)];
  if ('action' in value) return [actionButton(value.action)];
  return 'text' in value ? [drawText(value)] : value.flatMap(drawValue);
}

function drawText({ text, ref, tone, hover, style }: Text): HTMLElement {
  const classes = [style, tone && `tone ${tone}`].filter(Boolean).join(' ');
  const made = element(ref ? 'a' : 'span', classes, text);
  if (hover) made.title = hover;
  if (!ref) return made;
  made.tabIndex = 0;
  made.role = 'link';
  return keyed(keyOf(ref), made);
}

function drawMeter({ text, used, requested, tone, hover }: Meter): HTMLElement {
  const bars = Object.entries({ requested, used }).flatMap(([name, share]) => {
    if (share === undefined) return [];
    const bar = element('span', name);
    bar.style.width = `${100 * Math.min(1, share)}%`;
    return [bar];
  });
  const track = element('span', 'track', ...bars);
  track.ariaHidden = 'true';
  const meter = element('span', `meter ${tone ?? ''}`, track, element('span', '', text));
  if (hover) meter.title = hover;
  return meter;
}
