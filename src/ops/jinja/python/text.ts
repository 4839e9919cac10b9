import { joined, made, visiting } from '../limits';
import { isDict, isTuple, NOTHING, refuse, stringOf, type PythonValue } from './values';

const ESCAPES: Partial<Record<string, string>> = { '\n': 'n', '\r': 'r', '\t': 't', '\\': '\\' };

/** Python's `str`. */
export function strOf(value: PythonValue): string {
  if (typeof value === 'string') return stringOf(value);
  return value === NOTHING ? '' : reprOf(value);
}

/** Python's `repr`. */
export function reprOf(value: PythonValue): string {
  visiting();
  if (value === null) return 'None';
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (typeof value === 'bigint') return made(value.toString());
  if (typeof value === 'number') return floatText(value);
  if (typeof value === 'string') return made(quoted(value));
  if (isDict(value)) {
    return `{${joined(
      [...value].map((entry) => entry.map(reprOf).join(': ')),
      ', ',
    )}}`;
  }
  if (!Array.isArray(value)) return refuse(value, 'data');
  const items = joined(value.map(reprOf), ', ');
  return isTuple(value) ? `(${items}${value.length === 1 ? ',' : ''})` : `[${items}]`;
}

export function floatText(value: number): string {
  if (!Number.isFinite(value)) return String(value).replace('Infinity', 'inf').toLowerCase();
  const size = Math.abs(value);
  if (size >= 1e16 || (size > 0 && size < 1e-4)) return exponential(value);
  return Number.isInteger(value) ? `${Object.is(value, -0) ? '-0' : value}.0` : String(value);
}

export function exponential(value: number, decimals?: number): string {
  return value.toExponential(decimals).replace(/(?<=e[-+])\d$/, '0$&');
}

/** `\xe9`, `\u20ac` or `\U0001f600` */
export function escapeCode(character: string, digits = (hex: string) => hex): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16);
  const [letter, width] = hex.length <= 2 ? ['x', 2] : hex.length <= 4 ? ['u', 4] : ['U', 8];
  return `\\${letter}${digits(hex.padStart(width, '0'))}`;
}

function quoted(text: string): string {
  const quote = text.includes("'") && !text.includes('"') ? '"' : "'";
  const escaped = text.replace(/(?! )[\\\p{C}\p{Z}]/gu, (character) =>
    ESCAPES[character] ? `\\${ESCAPES[character]}` : escapeCode(character),
  );
  return quote + escaped.replaceAll(quote, `\\${quote}`) + quote;
}

export function splitlines(text: string, keepEnds = false): string[] {
  const lines = text ? text.split(/(?<=[\n\v\f\x85\u2028\u2029]|\r(?!\n))/) : [];
  return keepEnds ? lines : lines.map((line) => line.replace(/\r?[\n-\r\x85\u2028\u2029]$/, ''));
}

export function capitalized(text: string): string {
  return text.toLowerCase().replace(/^./su, (first) => first.toUpperCase());
}
