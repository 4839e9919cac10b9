import { fail } from '../error';
import { joined, made, spend, visiting } from '../limits';
import { floatText } from './text';
import { isDict, refuse, sortedBy, type Dict, type PythonValue } from './values';

export interface JsonLayout {
  readonly indent?: string;
  readonly sortKeys: boolean;
  readonly asciiOnly: boolean;
  /** What stands after an item, and after a key. */
  readonly separators?: readonly string[];
}

/** Python's `json.dumps`. */
export function dumpJson(root: PythonValue, layout: JsonLayout): string {
  const { indent, sortKeys, asciiOnly } = layout;
  const [comma = indent === undefined ? ', ' : ',', colon = ': '] = layout.separators ?? [];
  const dump = (value: PythonValue, margin: string): string => {
    visiting();
    const inner = indent === undefined ? '' : margin + indent;
    const enclose = (open: string, items: string[], close: string) =>
      items.length > 0
        ? open + inner + joined(items, comma + inner) + margin + close
        : open + close;
    if (Array.isArray(value)) {
      const items = value.map((item) => dump(item, inner));
      return enclose('[', items, ']');
    }
    if (!isDict(value)) return made(scalar(value));
    const entries = (sortKeys ? sortedBy(value, ([key]) => key) : [...value]).map(
      ([key, item]) =>
        made(scalar(typeof key === 'string' ? key : scalar(key))) + colon + dump(item, inner),
    );
    return enclose('{', entries, '}');
  };
  const text = made(dump(root, indent === undefined ? '' : '\n'));
  return asciiOnly ? text.replace(/[\x7f-\uffff]/g, escapeUnit) : text;
}

export function escapeUnit(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

function scalar(value: PythonValue): string {
  if (typeof value === 'number' && Number.isFinite(value)) return floatText(value);
  if (typeof value === 'string') return JSON.stringify(value);
  if (value === null) return 'null';
  return typeof value === 'object' || typeof value === 'function'
    ? refuse(value, 'data')
    : String(value);
}

/** Python's `json.loads`. `JSON.parse` alone would lose the point of 2.0 and the order of keys. */
export function loadJson(text: string): PythonValue {
  spend(text.length / 16);
  if (!isJson(text)) fail('The text is not valid JSON.');
  const tokens = text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[^\s"[\]{},:]+/g);
  const next = () => tokens.next().value?.[0] ?? '';
  const read = (token: string): PythonValue => {
    visiting();
    if (token === '[') {
      const list: PythonValue[] = [];
      for (let item = next(); item !== ']'; item = next()) list.push(read(item));
      return list;
    }
    if (token === '{') {
      const dict: Dict = new Map();
      for (let key = next(); key !== '}'; key = next()) dict.set(read(key), read(next()));
      return dict;
    }
    return /^-?\d+$/.test(token) ? BigInt(token) : (JSON.parse(token) as PythonValue);
  };
  return read(next());
}

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
