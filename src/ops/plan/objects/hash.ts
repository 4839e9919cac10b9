import { createHash } from 'node:crypto';
import { CONFIG_MAP, isRecord, isSecret, sameKind, type KubeObject } from '../../model';
import { entriesOf, withEntries } from './data';

/** kubectl swaps these digits for consonants, so that a hash spells no word. */
const CONSONANTS: Record<string, string> = { 0: 'g', 1: 'h', 3: 'k', a: 'm', e: 't' };

/** Renames a Secret or ConfigMap as `kubectl create --append-hash` does. Other kinds keep their name. */
export function withHashedName(object: KubeObject): KubeObject {
  const { name } = object.metadata;
  if (!name || !(isSecret(object) || sameKind(object, CONFIG_MAP))) return object;
  const {
    kind,
    data = {},
    binaryData,
    immutable,
    type = '',
  } = withEntries(object, entriesOf(object));
  const hashed = { kind, name, data, immutable, ...(isSecret(object) ? { type } : { binaryData }) };
  const digits = createHash('sha256').update(sortedJson(hashed)).digest('hex').slice(0, 10);
  const hash = digits.replace(/./g, (digit) => CONSONANTS[digit] ?? digit);
  return { ...object, metadata: { ...object.metadata, name: `${name}-${hash}` } };
}

/** JSON as Go writes it, which is safe for HTML. */
export function goJson(value: unknown): string {
  const escape = (character: string) =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value).replace(/[<>&\u2028\u2029]/g, escape);
}

/** An object cannot be given this order: keys that look like numbers always come first in one. */
function sortedJson(value: unknown): string {
  if (!isRecord(value)) return goJson(value);
  const keys = Object.keys(value)
    .filter((key) => value[key] !== undefined)
    .sort();
  return `{${keys.map((key) => `${goJson(key)}:${sortedJson(value[key])}`).join(',')}}`;
}
