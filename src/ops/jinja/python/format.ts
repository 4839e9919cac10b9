import { fail } from '../error';
import { piecesOfText, refuseIfTooLong, visiting } from '../limits';
import { exponential, reprOf, strOf } from './text';
import {
  isDict,
  isNumeric,
  isTuple,
  lengthOf,
  numberOf,
  type Keywords,
  type PythonValue,
} from './values';

/** The parts of a format specification, under the names that both syntaxes' patterns give them. */
type Specification = Partial<
  Record<
    'fill' | 'align' | 'sign' | 'prefix' | 'zero' | 'width' | 'group' | 'precision' | 'type',
    string
  >
>;

const PERCENT =
  /%(?:\((?<key>[^)]*)\))?(?<flags>[-+ #0]*)(?<width>\d*)(?:\.(?<precision>\d+))?(?<type>.?)/gs;
const FIELD = /\{\{|\}\}|\{([^{}!:]*)(?:!([rs]))?(?::((?:[^{}]|\{[^{}]*\})*))?\}|[{}]/g;
const SPECIFICATION =
  /^(?:(?<fill>.)?(?<align>[<>=^]))?(?<sign>[-+ ])?(?<prefix>#)?(?<zero>0)?(?<width>\d*)(?<group>[,_])?(?:\.(?<precision>\d+))?(?<type>[a-zA-Z%])?$/su;
const RADIXES: Partial<Record<string, number>> = { b: 2, o: 8, d: 10, x: 16 };

/** `format % values` */
export function formatPercent(format: string, values: PythonValue): string {
  const left = Array.isArray(values) && isTuple(values) ? [...values] : [values];
  const piece = piecesOfText();
  const text = format.replace(PERCENT, (...match: unknown[]) => {
    const {
      key,
      flags = '',
      ...rest
    } = match.at(-1) as Specification & Record<'key' | 'flags', string | undefined>;
    if (rest.type === '%') return '%';
    let value = key === undefined ? left.shift() : isDict(values) ? values.get(key) : undefined;
    if (value === undefined) fail('The format has a placeholder without a value.');
    const type = (rest.type ?? '').replace(/[iu]/, 'd');
    if (type === 's' || type === 'r') value = type === 's' ? strOf(value) : reprOf(value);
    if (type === 'd' && typeof value === 'number') value = BigInt(Math.trunc(value));
    const flag = (pattern: RegExp) => pattern.exec(flags)?.[0];
    const zero = isNumeric(value) && !flag(/-/) ? flag(/0/) : undefined;
    visiting();
    return piece(
      formatBy(value, {
        ...rest,
        type: type === 'r' ? 's' : type || '?',
        align: flag(/-/) ? '<' : zero ? '=' : '>',
        sign: flag(/\+/) ?? flag(/ /),
        prefix: flag(/#/),
        zero,
      }),
    );
  });
  if (left.length > 0 && !isDict(values)) fail('The format has fewer placeholders than values.');
  return text;
}

/** `format.format(...)`. `itemOf` follows the `.name` and `[key]` of a field. */
export function formatBraces(
  format: string,
  args: readonly PythonValue[],
  keywords: Keywords,
  itemOf: (value: PythonValue, path: string) => PythonValue,
): string {
  let next = 0;
  const piece = piecesOfText();
  const fill = (text: string): string =>
    text.replace(FIELD, (whole, field?: string, conversion?: string, written: string = '') => {
      if (field === undefined) return whole[1] ?? fail('The format has a single brace.');
      const [name = '', ...path] = field.replaceAll(']', '').split(/[.[]/);
      const root = /^\d*$/.test(name) ? args[name ? Number(name) : next++] : keywords.get(name);
      if (root === undefined) fail('The format has a placeholder without a value.');
      const value = path.reduce(itemOf, root);
      const shown = conversion ? (conversion === 'r' ? reprOf : strOf)(value) : value;
      visiting();
      if (!written) return piece(strOf(shown));
      return piece(formatBy(shown, SPECIFICATION.exec(fill(written))?.groups ?? { type: '?' }));
    });
  return fill(format);
}

function formatBy(value: PythonValue, specification: Specification): string {
  const { zero, fill = zero ?? ' ', align, type, precision } = specification;
  const width = Number(specification.width);
  if (type === 's' || (!type && !isNumeric(value))) {
    const text = Array.from(strOf(value)).slice(0, precision ? Number(precision) : undefined);
    return aligned(text.join(''), width, fill, align ?? '<');
  }
  const number = numberOf(value);
  const sign = number < 0 ? '-' : (specification.sign?.replace('-', '') ?? '');
  const head = sign + (specification.prefix && /[box]/i.test(type ?? '') ? `0${type}` : '');
  const digits = digitsOf(number < 0 ? -number : number, specification).replace(/^\d+/, (whole) =>
    specification.group ? whole.replace(/\B(?=(?:\d{3})+$)/g, specification.group) : whole,
  );
  return (align ?? (zero && '=')) === '='
    ? head + aligned(digits, width - head.length, fill, '>')
    : aligned(head + digits, width, fill, align ?? '>');
}

function digitsOf(size: bigint | number, { type = '', precision }: Specification): string {
  const kind = type.toLowerCase();
  if (kind !== type) return digitsOf(size, { type: kind, precision }).toUpperCase();
  const decimals = Number(precision ?? 6);
  const radix = RADIXES[kind];
  if (radix && typeof size === 'bigint') {
    refuseIfTooLong(Number(precision ?? 0), 'text');
    return size.toString(radix).padStart(Number(precision ?? 0), '0');
  }
  if (kind === 'c') return String.fromCodePoint(Number(size));
  if (kind === 'f') return fixed(Number(size), decimals);
  if (kind === '%') return `${fixed(Number(size) * 100, decimals)}%`;
  if (kind === 'e') return exponential(Number(size), decimals);
  if (!kind && !precision) return strOf(size);
  if (kind && kind !== 'g') fail('The format has a placeholder that does not fit its value.');
  const significant = Math.max(decimals, 1);
  const scientific = exponential(Number(size), significant - 1);
  const exponent = Number(scientific.split('e')[1]);
  const plain = exponent >= -4 && exponent < significant;
  const text = plain ? fixed(Number(size), significant - 1 - exponent) : scientific;
  return text.includes('.') ? text.replace(/\.?0*(?=e|$)/, '') : text;
}

/** Like `toFixed`, but an exact half goes to the even neighbour. */
export function fixed(value: number, decimals: number): string {
  const exact = value.toFixed(100);
  const cut = exact.indexOf('.') + 1 + decimals;
  const down = exact.slice(0, cut).replace(/\.$/, '');
  return /^50*$/.test(exact.slice(cut)) && /[02468]$/.test(down) ? down : value.toFixed(decimals);
}

export function aligned(text: string, width: number, fill: string, align: string): string {
  refuseIfTooLong(width * fill.length, 'text');
  const room = Math.max(0, width - lengthOf(text));
  const before = align === '<' ? 0 : align === '^' ? Math.floor(room / 2) : room;
  return fill.repeat(before) + text + fill.repeat(room - before);
}

/** `str.center`, which gives the odd place to the left in an odd width. */
export function centred(text: string, width: number, fill = ' '): string {
  const extra = width % 2 === 1 && lengthOf(text) % 2 === 0 && lengthOf(text) < width;
  return aligned(extra ? fill + text : text, width, fill, '^');
}
