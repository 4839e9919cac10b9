/** What a scalar means to kubectl, whose YAML library follows neither version 1.1 nor 1.2. */

export type ScalarValue = string | number | bigint | boolean | null;

const spellings = (value: ScalarValue, words: string) =>
  words.split(' ').map((word) => [word, value] as const);

const WORDS = new Map<string, ScalarValue>([
  ...spellings(true, 'y Y yes Yes YES true True TRUE on On ON'),
  ...spellings(false, 'n N no No NO false False FALSE off Off OFF'),
  ...spellings(null, ' ~ null Null NULL'),
  ...spellings(NaN, '.nan .NaN .NAN'),
  ...spellings(Infinity, '.inf .Inf .INF +.inf +.Inf +.INF'),
  ...spellings(-Infinity, '-.inf -.Inf -.INF'),
]);

const INTEGER = /^([-+]?)0(?:(x[\da-f]+|o[0-7]+|b[01]+)|([0-7]*))$|^[-+]?[1-9]\d*$/i;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;
const BASE64 = /^[A-Za-z\d+/]*={0,2}$/;
/** No 64-bit integer is longer, even in binary, and `BigInt` is slow on a long text. */
const LONGEST_INTEGER = 80;

/** The value of a scalar that has no quotes and no tag. */
export function resolvePlain(text: string): ScalarValue {
  const word = WORDS.get(text);
  if (word !== undefined) return word;
  if (!/^[-+.\d]/.test(text)) return text;
  // After a leading point, an underscore must stand between digits.
  const digits = text.replace(text.startsWith('.') ? /(?<=\d)_(?=\d)/g : /_/g, '');
  return integerOf(digits) ?? floatOf(digits) ?? text;
}

function integerOf(digits: string): number | bigint | undefined {
  const match = digits.length <= LONGEST_INTEGER && INTEGER.exec(digits);
  if (!match) return undefined;
  const [, sign, prefixed, octal] = match;
  const unsigned = BigInt(sign === undefined ? digits : `0${prefixed ?? `o0${octal ?? ''}`}`);
  const value = sign === '-' ? -unsigned : unsigned;
  if (BigInt.asIntN(64, value) === value) {
    return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  }
  // Kubernetes has no unsigned integers, and reads one above the signed range as a float.
  return !sign && BigInt.asUintN(64, value) === value ? Number(value) : undefined;
}

function floatOf(digits: string): number | undefined {
  const value = FLOAT.test(digits) ? Number(digits) : NaN;
  // Adding zero turns -0 into 0.
  return Number.isFinite(value) ? value + 0 : undefined;
}

/** The value of a scalar with a tag, or undefined if the text does not fit the tag. */
export function resolveTagged(tag: string, text: string): ScalarValue | undefined {
  const value = resolvePlain(text);
  switch (tag.replace('tag:yaml.org,2002:', '!!')) {
    case '!!null':
      return value === null ? value : undefined;
    case '!!bool':
      return typeof value === 'boolean' ? value : undefined;
    case '!!int':
      return integerOf(text.replaceAll('_', ''));
    case '!!float':
      return typeof value === 'number' || typeof value === 'bigint' ? Number(value) : undefined;
    case '!!binary':
      return isBase64(text) ? Buffer.from(text, 'base64').toString() : undefined;
    default:
      return text;
  }
}

/** By Go's rules: padded, and with line breaks allowed. */
export function isBase64(text: string): boolean {
  const encoded = text.replace(/[\r\n]/g, '');
  return BASE64.test(encoded) && encoded.length % 4 === 0;
}

/** A key as JSON gets it. One that was written as a float is printed as Go prints a float32. */
export function keyText(value: Exclude<ScalarValue, null>, written: string): string {
  if (typeof value !== 'number' || integerOf(written.replaceAll('_', '')) !== undefined) {
    return String(value);
  }
  const single = Math.fround(value);
  if (Number.isNaN(single)) return '.nan';
  if (!Number.isFinite(single)) return single > 0 ? '.inf' : '-.inf';
  let precision = 1;
  while (Math.fround(Number(single.toPrecision(precision))) !== single) precision++;
  const shortest = Number(single.toPrecision(precision));
  const size = Math.abs(shortest);
  if (size === 0 || (size >= 1e-4 && size < 1e6)) return String(shortest);
  return shortest.toExponential().replace(/(?<=e[-+])\d$/, '0$&');
}
