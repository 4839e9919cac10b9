import { isUtf8 } from 'node:buffer';
import { parseJson } from './json';
import { isRecord, LAST_APPLIED } from './object';
import { mapSecretValues, SECRET_MASK } from './secrets';

/** A piece of a value that is this long is hidden, wherever in the value it comes from. */
const PIECE = 12;
/** A shorter value also occurs by chance, so it is hidden only where it stands in quotes. */
const SHORTEST_BARE_VALUE = 4;
const SHORTEST_WORD = 6;
/** A longer value is a file, which nobody spells out byte by byte. */
const LONGEST_RESPELT = 4096;
/** What stands around a password in a URL, a JSON file or a list of settings. */
const SEPARATORS = /[\s"'=:@,;&/{}[\]]+/;
const QUOTE = /["'`]/;

/**
 * Gives a function that takes `values` out of any of `texts`, also where they are quoted in part,
 * trimmed, escaped or encoded. Its cost is linear in both.
 */
export function hiderOf(
  values: readonly string[],
  texts: readonly string[],
): (text: string) => string {
  const pieces = new Set(texts.flatMap((text) => [...piecesOf(text)]));
  const hidden = new Set<string>();
  for (const spelling of new Set([...new Set(values)].flatMap(spellingsOf))) {
    if (spelling.length < PIECE) hidden.add(spelling);
    for (const piece of piecesOf(spelling)) if (pieces.has(piece)) hidden.add(piece);
  }
  return hiding(hidden);
}

/** Takes out only whole values. A piece of a plugin's `--token-url` may be in the link to log in at. */
export function hideValues(text: string, values: readonly (string | undefined)[]): string {
  const spellings = values.flatMap((value) =>
    value ? [value, JSON.stringify(value).slice(1, -1)] : [],
  );
  return hiding(new Set(spellings.filter((each) => text.includes(each))))(text);
}

function hiding(hidden: ReadonlySet<string>): (text: string) => string {
  const lengths = [...new Set([...hidden].map(({ length }) => length))].sort((a, b) => b - a);
  const isHiddenAt = (text: string, start: number, end: number) =>
    end <= text.length &&
    hidden.has(text.slice(start, end)) &&
    (end - start >= SHORTEST_BARE_VALUE ||
      (QUOTE.test(text.charAt(start - 1)) && QUOTE.test(text.charAt(end))));
  return (text) => {
    let result = '';
    let hiddenUntil = -1;
    for (let index = 0; index < text.length; index++) {
      const length = lengths.find((each) => isHiddenAt(text, index, index + each)) ?? 0;
      if (length > 0 && index > hiddenUntil) result += SECRET_MASK;
      if (length > 0) hiddenUntil = Math.max(hiddenUntil, index + length);
      if (index >= hiddenUntil) result += text.charAt(index);
    }
    return result;
  };
}

function* piecesOf(text: string): Generator<string> {
  for (let index = 0; index + PIECE <= text.length; index++) yield text.slice(index, index + PIECE);
}

/** A value comes as plain text or as base64, and a manifest may have either in the wrong field. */
function spellingsOf(value: string): string[] {
  const decoded = Buffer.from(value, 'base64');
  const isEncoded = decoded.toString('base64') === value.replace(/\s/g, '');
  return [Buffer.from(value), ...(isEncoded ? [decoded] : [])].flatMap((bytes) => {
    const text = isUtf8(bytes) ? bytes.toString() : '';
    const whole = [text, bytes.toString('base64')];
    const words = text.split(SEPARATORS).filter(({ length }) => length >= SHORTEST_WORD);
    if (bytes.length > LONGEST_RESPELT) return [...whole, ...words];
    const trimmed = text.trim();
    const escaped = JSON.stringify(text).slice(1, -1);
    return [
      ...whole,
      ...words,
      trimmed,
      escaped,
      escaped.replace(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`),
      // As a text in single quotes is escaped, such as by helm's check of a schema.
      escaped.replaceAll('\\"', '"').replaceAll("'", "\\'"),
      escaped.replaceAll("'", "\\'"),
      encodeURIComponent(text),
      Buffer.from(trimmed).toString('base64'),
      bytes.toString('base64url'),
      bytes.toString('hex'),
      // As Go prints a slice of bytes.
      `[${bytes.join(' ')}]`,
    ];
  });
}

/** Every text and number in a value, however deep. */
export function leavesOf(value: unknown): string[] {
  if (typeof value === 'object') return Object.values(value ?? {}).flatMap(leavesOf);
  const isNumber = typeof value === 'number' || typeof value === 'bigint';
  return typeof value === 'string' || isNumber ? [String(value)] : [];
}

/** All of a Secret, or of a patch to one, that no message may quote. */
export function secretValuesOf(secret: unknown): string[] {
  const values: string[][] = [];
  if (!isRecord(secret)) return [];
  mapSecretValues(secret, (value, path) =>
    values.push(path.at(-1) === LAST_APPLIED ? secretValuesIn(String(value)) : leavesOf(value)),
  );
  return values.flat();
}

/** The same of one as JSON. Its names and field names are no secret, and a message would be unreadable without them. */
export function secretValuesIn(text: string): string[] {
  try {
    return secretValuesOf(parseJson(text));
  } catch {
    return [text];
  }
}
