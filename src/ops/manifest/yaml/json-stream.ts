import { isRecord, MAX_DEPTH, parseJson } from '../../model';
import type { Span } from '../source';

interface JsonValue extends Span {
  readonly value: unknown;
  /** Whether `JSON.parse` dropped a repeated key. */
  readonly hasDuplicates: boolean;
}

/** The values of a text that is JSON objects one after another. Undefined for any other text. */
export function readJsonStream(text: string, from: number): JsonValue[] | undefined {
  const values: JsonValue[] = [];
  const nonBlank = /\S/g;
  nonBlank.lastIndex = from;
  for (let next = nonBlank.exec(text); next; next = nonBlank.exec(text)) {
    const extent = next[0] === '{' ? measureObject(text, next.index) : undefined;
    if (!extent) return undefined;
    const span = { start: next.index, end: extent.end };
    try {
      const value = parseJson(text.slice(span.start, span.end));
      values.push({ ...span, value, hasDuplicates: countKeys(value) !== extent.keys });
    } catch {
      return undefined;
    }
    nonBlank.lastIndex = extent.end;
  }
  return values;
}

function measureObject(text: string, start: number) {
  let [depth, keys, quoted] = [0, 0, false];
  for (let at = start; at < text.length && depth <= MAX_DEPTH; at++) {
    const character = text[at];
    if (character === '"') quoted = !quoted;
    else if (quoted) at += character === '\\' ? 1 : 0;
    else if (character === ':') keys++;
    else if (character === '{' || character === '[') depth++;
    else if ((character === '}' || character === ']') && --depth === 0)
      return { end: at + 1, keys };
  }
  return undefined;
}

function countKeys(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 0;
  const children = Object.values(value);
  return children.reduce<number>(
    (sum, child) => sum + countKeys(child),
    isRecord(value) ? children.length : 0,
  );
}
