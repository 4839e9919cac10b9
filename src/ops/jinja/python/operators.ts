import { fail } from '../error';
import { refuseIfTooLong } from '../limits';
import { formatPercent } from './format';
import { strOf } from './text';
import {
  compare,
  isDict,
  isEqual,
  isNumeric,
  isTuple,
  iterate,
  numberOf,
  stringOf,
  tuple,
  pythonTypeName,
  Undefined,
  wholeOf,
  type PythonValue,
} from './values';

export type Operator = '+' | '-' | '*' | '/' | '//' | '%' | '**' | '~';
export type ComparisonOperator = keyof typeof COMPARISONS;

const LARGEST_INTEGER = 2n ** 16_384n;

export const COMPARISONS = {
  '==': isEqual,
  '!=': (a: PythonValue, b: PythonValue) => !isEqual(a, b),
  '<': (a: PythonValue, b: PythonValue) => compare(a, b) < 0,
  '<=': (a: PythonValue, b: PythonValue) => compare(a, b) <= 0,
  '>': (a: PythonValue, b: PythonValue) => compare(a, b) > 0,
  '>=': (a: PythonValue, b: PythonValue) => compare(a, b) >= 0,
  in: isIn,
  'not in': (a: PythonValue, b: PythonValue) => !isIn(a, b),
};

export function isIn(item: PythonValue, container: PythonValue): boolean {
  if (item instanceof Undefined) item.fail();
  if (typeof container === 'string') return container.includes(stringOf(item));
  if (isDict(container)) return container.has(item);
  return iterate(container).some((each) => isEqual(each, item));
}

export function operate(operator: Operator, a: PythonValue, b: PythonValue): PythonValue {
  if (operator === '~') return strOf(a) + strOf(b);
  if (isNumeric(a) && isNumeric(b)) return calculate(operator, numberOf(a), numberOf(b));
  if (operator === '%' && typeof a === 'string') return formatPercent(a, b);
  if (operator === '*' && isSequence(a) && isNumeric(b)) return repeated(a, wholeOf(b));
  if (operator === '*' && isSequence(b) && isNumeric(a)) return repeated(b, wholeOf(a));
  if (operator === '+' && typeof a === 'string' && typeof b === 'string') return a + b;
  if (operator === '+' && Array.isArray(a) && Array.isArray(b)) return like(a, a.concat(b));
  const hint = operator === '+' ? 'Join text with ~, or convert with |int or |string.' : undefined;
  return fail(
    `"${operator}" does not take ${pythonTypeName(a)} and ${pythonTypeName(b)}.`,
    undefined,
    hint,
  );
}

const isSequence = (value: PythonValue) => typeof value === 'string' || Array.isArray(value);
const like = (model: PythonValue, items: PythonValue[]) => (isTuple(model) ? tuple(items) : items);

function repeated(value: string | PythonValue[], times: number): PythonValue {
  const length = value.length * Math.max(0, times);
  refuseIfTooLong(length, typeof value === 'string' ? 'text' : 'list');
  if (typeof value === 'string') return value.repeat(Math.max(0, times));
  return like(
    value,
    Array.from({ length }, (_, index) => value[index % value.length] ?? null),
  );
}

function calculate(operator: Exclude<Operator, '~'>, a: bigint | number, b: bigint | number) {
  if (['/', '//', '%'].includes(operator) && Number(b) === 0) fail('This divides by zero.');
  const exact = operator !== '/' && !(operator === '**' && b < 0);
  if (exact && typeof a === 'bigint' && typeof b === 'bigint') {
    const tooLarge = operator === '**' && Math.log2(Math.abs(Number(a))) * Number(b) > 16_384;
    const result = tooLarge ? LARGEST_INTEGER : calculateWhole(operator, a, b);
    if (result >= LARGEST_INTEGER || result <= -LARGEST_INTEGER) fail('This number is too large.');
    return result;
  }
  const [x, y] = [Number(a), Number(b)];
  // A remainder has the sign of the divisor.
  const rest = x % y !== 0 && x < 0 !== y < 0 ? (x % y) + y : x % y;
  const quotient = Math.round((x - rest) / y);
  return {
    '+': x + y,
    '-': x - y,
    '*': x * y,
    '/': x / y,
    '//': quotient,
    '%': rest,
    '**': x ** y,
  }[operator];
}

function calculateWhole(operator: Exclude<Operator, '~' | '/'>, a: bigint, b: bigint): bigint {
  switch (operator) {
    case '+':
      return a + b;
    case '-':
      return a - b;
    case '*':
      return a * b;
    case '**':
      return a ** b;
    case '%':
      return ((a % b) + b) % b;
    case '//':
      return (a - calculateWhole('%', a, b)) / b;
  }
}

/** `value[start:stop:step]` */
export function sliceOf(
  value: PythonValue,
  [start = null, stop = null, by = null]: readonly PythonValue[],
) {
  const items = typeof value === 'string' || Array.isArray(value) ? iterate(value) : undefined;
  if (!items) return fail(`A value of type ${pythonTypeName(value)} cannot be sliced.`);
  const step = by === null ? 1 : wholeOf(by) || fail('The step cannot be zero.');
  const [lowest, highest] = step > 0 ? [0, items.length] : [-1, items.length - 1];
  const place = (bound: PythonValue, fallback: number) => {
    if (bound === null) return fallback;
    const index = wholeOf(bound);
    return Math.min(highest, Math.max(lowest, index < 0 ? index + items.length : index));
  };
  const from = place(start, step > 0 ? lowest : highest);
  const length = Math.ceil((place(stop, step > 0 ? highest : lowest) - from) / step);
  const part = Array.from({ length }, (_, index) => items[from + index * step] ?? null);
  return typeof value === 'string' ? part.map(strOf).join('') : like(value, part);
}
