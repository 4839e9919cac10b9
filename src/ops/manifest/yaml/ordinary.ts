import { FAILSAFE_SCHEMA, load, Type, type Schema, type State } from 'js-yaml';
import { isRecord } from '../../model';
import { resolvePlain } from './scalars';

/**
 * `js-yaml` is many times faster than `yaml`, but keeps no positions and departs from kubectl in
 * the corners of the language. So it reads only documents that stay out of those, as most do.
 */

/** Made on first use, so that activation does not load `js-yaml`. */
let schema: Schema | undefined;

/** A directive, an end marker, a tab in an indentation, or an empty line after an escaped break. */
const UNUSUAL_TEXT = /^(?:%|\.\.\.| *\t)|\\\r?\n *\r?\n|\r(?!\n)|\ufeff/m;
/** A merge, what a number or `null` turns into, or one that a no-break space indents. */
const UNUSUAL_KEY = /^(?:(?:<<|null|NaN|-?Infinity|-?\d[\d.e+-]*)$|\u00a0)/;
const LONGEST_KEY = 1000;

/** The value of a document that has no fault and needs no warning. Undefined for any other. */
export function readOrdinary(text: string): unknown {
  if (UNUSUAL_TEXT.test(text)) return undefined;
  schema ??= FAILSAFE_SCHEMA.extend({
    implicit: [new Type('?', { kind: 'scalar', construct: resolvePlain })],
  });
  const collections = new Set<unknown>();
  const listener = (event: string, state: State) => {
    if (event !== 'close') return;
    if (isUnusualNode(state)) throw new Error('The document needs the full reader.');
    if (state.kind === 'mapping' || state.kind === 'sequence') collections.add(state.result);
  };
  try {
    // kubectl ends the last line, which shows in a block scalar at the end of a file.
    const value = load(text.endsWith('\n') ? text : `${text}\n`, { schema, listener });
    // A map or list that is not among the values was a key, and has been turned into text.
    return isRecord(value) && isOrdinary(value, collections) && collections.size === 0
      ? value
      : undefined;
  } catch {
    return undefined;
  }
}

/** It has an anchor or a tag, or is followed by a colon that kubectl takes for text, as in `[a:]`. */
function isUnusualNode(state: State): boolean {
  const { anchor, tag, input, position } = state as State & Record<'anchor' | 'tag', unknown>;
  return (
    anchor !== null ||
    (tag ?? '?') !== '?' ||
    (input[position] === ':' && ',]}'.includes(input.charAt(position + 1)))
  );
}

/** Also strikes each map and list in `value` from `unseen`. */
function isOrdinary(value: unknown, unseen: Set<unknown>): boolean {
  if (typeof value === 'number') return Number.isFinite(value);
  if (typeof value !== 'object' || value === null) return true;
  unseen.delete(value);
  // After an empty item, `js-yaml` takes the next dash for the same list even if it is further left.
  const fits = Array.isArray(value)
    ? !value.includes(null)
    : Object.keys(value).every((key) => key.length <= LONGEST_KEY && !UNUSUAL_KEY.test(key));
  return fits && Object.values(value).every((child) => isOrdinary(child, unseen));
}
