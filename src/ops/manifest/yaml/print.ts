import { isRecord } from '../../model';
import { resolvePlain } from './scalars';

/**
 * `yaml`'s printer quotes by the standard's rules, not kubectl's, and leaves characters raw that
 * kubectl refuses or takes for line breaks. This one writes a subset that all readers agree on.
 */

const UNPRINTABLE = /[^\t\n\x20-\x7e\xa0-\u{10ffff}]|[\u2028\u2029\ufeff\ufffd-\uffff\p{Cs}]/u;
const NOT_PLAIN = /^(?:[\s,[\]{}#&*!|>'"%@`?:]|-(?: |$)|---|\.\.\.)|[\t\n]|: | #|[\s:]$/;
/** Text to kubectl, but a date, a time or an operator to other tools. */
const AMBIGUOUS = /^(?:<<$|=$|\d{4}-\d\d?-\d\d?(?:$|[Tt ])|[-+]?\d[\d_]*:[\d:._]+$)/;
/** A block must open with a visible character, and editors strip the ends of lines. */
const NOT_A_BLOCK = /^\s|[ \t](?:\n|$)|\n\n$/;
const LONGEST_SIMPLE_KEY = 1000;

/** YAML in the layout of `kubectl get -o yaml`, which reads back as the same value. */
export function printYaml(value: unknown): string {
  return `${printNode(value, '')}\n`;
}

/** The first line is not indented: it goes on from a dash or from the caller's indentation. */
function printNode(value: unknown, indent: string): string {
  const lines = Array.isArray(value)
    ? value.map((item) => `- ${printNode(item, `${indent}  `)}`)
    : entriesOf(value).map(([key, item]) => printEntry(key, item, indent));
  return lines.length > 0 ? lines.join(`\n${indent}`) : printLeaf(value, indent || '  ');
}

function printEntry(key: string, value: unknown, indent: string): string {
  const name = printInline(key);
  const head = name.length > LONGEST_SIMPLE_KEY ? `? ${name}\n${indent}:` : `${name}:`;
  const inner = `${indent}  `;
  if (Array.isArray(value) && value.length > 0)
    return `${head}\n${indent}${printNode(value, indent)}`;
  if (entriesOf(value).length > 0) return `${head}\n${inner}${printNode(value, inner)}`;
  return `${head} ${printLeaf(value, inner)}`;
}

function entriesOf(value: unknown): [string, unknown][] {
  return isRecord(value) ? Object.entries(value).filter(([, item]) => item !== undefined) : [];
}

function printLeaf(value: unknown, indent: string): string {
  if (typeof value === 'string') return printBlock(value, indent) ?? printInline(value);
  if (typeof value === 'bigint') return value.toString();
  return JSON.stringify(value ?? null);
}

function printBlock(text: string, indent: string): string | undefined {
  if (!text.includes('\n') || NOT_A_BLOCK.test(text) || UNPRINTABLE.test(text)) return undefined;
  const lines = text.replace(/\n$/, '').split('\n');
  return [text.endsWith('\n') ? '|' : '|-', ...lines.map((line) => line && indent + line)].join(
    '\n',
  );
}

function printInline(text: string): string {
  const plain =
    resolvePlain(text) === text &&
    ![NOT_PLAIN, AMBIGUOUS, UNPRINTABLE].some((not) => not.test(text));
  if (plain) return text;
  return JSON.stringify(text).replace(
    new RegExp(UNPRINTABLE, 'gu'),
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
