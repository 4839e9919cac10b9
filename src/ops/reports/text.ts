import { stripVTControlCharacters } from 'node:util';
import { wrapWords } from '../model';
import type { Block, Section, Value } from './sections';

const PROSE_WIDTH = 100;

/** Sections as plain text, in the manner of `kubectl describe`. Buttons and charts are left out. */
export function sectionsAsText(sections: readonly Section[]): string {
  const texts = sections.flatMap(({ title, blocks }) => {
    const parts = blocks.map(linesOf).filter((lines) => lines.length > 0);
    const lines = parts.flatMap((part, index) => (index === 0 ? part : ['', ...part]));
    if (lines.length === 0) return [];
    return (title ? [oneLine(title), ...indent(lines)] : lines).join('\n');
  });
  return `${texts.join('\n\n')}\n`;
}

function linesOf(block: Block): string[] {
  switch (block.type) {
    case 'fields':
      return aligned(
        block.fields.flatMap(([label, ...values]) =>
          values.map((value, index) => [index === 0 ? `${oneLine(label)}:` : '', cellOf(value)]),
        ),
      );
    case 'table':
      return [
        ...aligned([
          block.columns.map((name) => oneLine(name).toUpperCase()),
          ...block.rows.map((row) => row.map(cellOf)),
        ]),
        ...(block.more ? [`… and ${block.more.toLocaleString('en-US')} more`] : []),
      ];
    case 'note': {
      const evidence = (block.evidence ?? []).flatMap((each) => {
        const [first = '', ...rest] = wrap(each);
        return [first, ...indent(rest)];
      });
      const quoted = evidence.length > 0 ? ['', 'Evidence:', ...indent(evidence)] : [];
      return [...wrap(textOf(block.text)), ...quoted];
    }
    case 'code':
      return indent(block.text.split('\n').map(codeLine));
    case 'choice':
    case 'chart':
      return [];
  }
}

function textOf(value: Value): string {
  if (typeof value === 'string') return value;
  if ('meter' in value) return value.meter.text;
  if ('action' in value) return '';
  return 'text' in value ? value.text : value.map(textOf).join('');
}

function cellOf(value: Value): string {
  const isCode = typeof value === 'object' && 'style' in value && value.style === 'code';
  return (isCode ? codeLine : oneLine)(textOf(value));
}

/** Text from the cluster must not break a row in two, or pass for a line of the report. */
export function oneLine(text: string): string {
  return codeLine(text).replace(/\s+/g, ' ').trim();
}

export function codeLine(text: string): string {
  return stripVTControlCharacters(text).replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, ' ');
}

function aligned(rows: readonly (readonly string[])[]): string[] {
  const widths: number[] = [];
  for (const row of rows)
    for (const [column, text] of row.entries())
      widths[column] = Math.max(widths[column] ?? 0, text.length);
  return rows.map((row) =>
    row
      .map((text, column) => text.padEnd(column < row.length - 1 ? (widths[column] ?? 0) : 0))
      .join('  ')
      .trimEnd(),
  );
}

const indent = (lines: readonly string[]) => lines.map((line) => line && `  ${line}`);
const wrap = (prose: string) => wrapWords(oneLine(prose), PROSE_WIDTH);
