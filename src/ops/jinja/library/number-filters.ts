import { fail } from '../error';
import { fixed } from '../python/format';
import { takes, unary, type Table } from '../python/signature';
import {
  isNumeric,
  isTruthy,
  numberOf,
  refuse,
  Undefined,
  wholeOf,
  type PythonValue,
} from '../python/values';

const FLOAT = /^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$/i;
const PREFIXES: Partial<Record<number, string>> = { 2: '0b', 8: '0o', 10: '', 16: '0x' };

const withoutSpacing = (text: string) => text.trim().replace(/(?<=\w)_(?=\w)/g, '');

export function floatOf(value: PythonValue): number | undefined {
  if (value instanceof Undefined) value.fail();
  if (typeof value !== 'string') return isNumeric(value) ? Number(value) : undefined;
  return FLOAT.test(withoutSpacing(value)) ? Number(withoutSpacing(value)) : undefined;
}

export function integerOf(value: PythonValue, base = 10): bigint | undefined {
  if (typeof value === 'bigint') return value;
  if (typeof value === 'string') {
    const [, sign, written = ''] = /^([-+]?)(.*)$/s.exec(withoutSpacing(value).toLowerCase()) ?? [];
    const prefix = PREFIXES[base] ?? fail('The base must be 2, 8, 10 or 16.');
    const digits = written.startsWith(prefix) ? written : prefix + written;
    const valid = prefix
      ? /^\w+$/.test(digits) && !Number.isNaN(Number(digits))
      : /^\d+$/.test(digits);
    if (valid) return sign === '-' ? -BigInt(digits) : BigInt(digits);
  }
  const float = floatOf(value);
  return float !== undefined && Number.isFinite(float) ? BigInt(Math.trunc(float)) : undefined;
}

function round(
  value: PythonValue,
  precision: PythonValue = 0n,
  method: PythonValue = 'common',
): PythonValue {
  const [number, decimals] = [numberOf(value), wholeOf(precision)];
  const scale = 10 ** decimals;
  if (method === 'ceil' || method === 'floor') return Math[method](Number(number) * scale) / scale;
  if (method !== 'common') fail('The method must be "common", "ceil" or "floor".');
  if (decimals >= 0) return typeof number === 'bigint' ? number : Number(fixed(number, decimals));
  const rounded = Number(fixed(Number(number) / 10 ** -decimals, 0)) * 10 ** -decimals;
  return typeof number === 'bigint' ? BigInt(rounded) : rounded;
}

export const NUMBER_FILTERS: Table = {
  abs: unary((value) => (numberOf(value) < 0 ? -numberOf(value) : numberOf(value))),
  filesizeformat: takes('value binary?', (value, binary = false) => {
    const bytes = floatOf(value) ?? refuse(value, 'a number');
    const base = isTruthy(binary) ? 1024 : 1000;
    if (bytes < base) return bytes === 1 ? '1 Byte' : `${Math.trunc(bytes)} Bytes`;
    let power = 1;
    while (power < 8 && bytes >= base ** (power + 1)) power++;
    const unit = base === 1024 ? `${' KMGTPEZY'[power]}iB` : `${' kMGTPEZY'[power]}B`;
    return `${fixed(bytes / base ** power, 1)} ${unit}`;
  }),
  float: takes('value default?', (value, fallback = 0) => floatOf(value) ?? fallback),
  int: takes(
    'value default? base?',
    (value, fallback = 0n, base = 10n) => integerOf(value, wholeOf(base)) ?? fallback,
  ),
  round: takes('value precision? method?', round),
};
