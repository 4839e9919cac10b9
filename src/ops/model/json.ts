import { isRecord } from './object';

/**
 * JSON that keeps 64-bit integers exact, as `bigint`s. They are rare, so they are smuggled through
 * the engine's own fast parser and printer as marked strings.
 */
const MARK = `int64:${Math.random().toString(36).slice(2)}:`;
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, 'g');
/** With the first digits spelt out, the engine skips through a text seven times as fast. */
const MAY_HOLD_INT64 = /\d\d\d\d\d\d\d\d\d{8}(?<=(?:^|[:,[])\s*-?\d{16})/;
const QUOTE_OR_NUMBER = /"|-?\d[\d.eE+-]*/g;
const DEEPEST = 500;

export function parseJson(text: string): unknown {
  if (!MAY_HOLD_INT64.test(text)) return JSON.parse(text);
  return JSON.parse(markInt64s(text), (_key, value: unknown) =>
    typeof value === 'string' && value.startsWith(MARK) ? BigInt(value.slice(MARK.length)) : value,
  );
}

function markInt64s(text: string): string {
  const tokens = new RegExp(QUOTE_OR_NUMBER);
  let marked = '';
  let copied = 0;
  for (let match = tokens.exec(text); match; match = tokens.exec(text)) {
    const [token] = match;
    if (token === '"') {
      tokens.lastIndex = endOfString(text, match.index);
    } else if (/^-?[1-9]\d{15,19}$/.test(token) && !Number.isSafeInteger(Number(token))) {
      marked += `${text.slice(copied, match.index)}"${MARK}${token}"`;
      copied = tokens.lastIndex;
    }
  }
  return marked + text.slice(copied);
}

function endOfString(text: string, openingQuote: number): number {
  let at = openingQuote + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at + 1;
}

/**
 * Why a text is not to be parsed, as the end of a sentence about it. Three characters make a value
 * of sixty bytes, and code that walks a value needs a frame of the stack for each level.
 */
export function excessOfJson(text: string, mostValues: number): string | undefined {
  const marks = /["[\]{},]/g;
  let [values, depth] = [0, 0];
  while (marks.test(text)) {
    const mark = text[marks.lastIndex - 1];
    if (mark === '"') marks.lastIndex = endOfString(text, marks.lastIndex - 1);
    else if (mark === ']' || mark === '}') depth--;
    else if (++values > mostValues)
      return `has more than the limit of ${mostValues / 1e6} million values`;
    else if (mark !== ',' && ++depth > DEEPEST)
      return `is nested deeper than the limit of ${DEEPEST} levels`;
  }
  return undefined;
}

export function stringifyJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, undefined, indent);
  } catch {
    const mark = (_key: string, item: unknown) =>
      typeof item === 'bigint' ? MARK + item.toString() : item;
    return JSON.stringify(value, mark, indent).replace(MARKED, '$1');
  }
}

/** Plain JSON for callers outside the extension: a `bigint` becomes a string, `undefined` goes. */
export function toPlainJson(value: unknown): unknown {
  if (typeof value === 'bigint') return value.toString();
  if (Array.isArray(value)) return value.map(toPlainJson);
  if (!isRecord(value)) return value;
  // A copy has its own `__proto__` key if the original does, so assigning to that is safe.
  const plain = { ...value };
  for (const key of Object.keys(plain)) {
    if (plain[key] === undefined) Reflect.deleteProperty(plain, key);
    else plain[key] = toPlainJson(plain[key]);
  }
  return plain;
}
