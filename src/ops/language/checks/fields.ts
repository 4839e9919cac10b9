// An object against its schema.
import { isDeepStrictEqual } from 'node:util';
import { closestTo, isBase64, resolvePlain } from '../../manifest';
import {
  isRecord,
  isSecretMask,
  listSome,
  parseQuantity,
  shorten,
  stringifyJson,
  valueAt,
  type FieldPath,
} from '../../model';
import type { Schema, ValueType } from '../../schema';
import { isPlaceholder } from '../contents';
import { enforcedFields } from '../required';
import { describeType, isQuantity } from '../values';
import { didYouMean, fieldLabelOf, type Fault } from './fault';

const isInteger = (value: unknown) => Number.isInteger(value) || typeof value === 'bigint';
const isNumber = (value: unknown) => typeof value === 'number' || typeof value === 'bigint';
const isText = (value: unknown) => typeof value === 'string';

const FITS: Record<ValueType, (value: unknown) => boolean> = {
  any: () => true,
  array: Array.isArray,
  boolean: (value) => typeof value === 'boolean',
  integer: isInteger,
  intOrString: (value) => isText(value) || isInteger(value),
  number: isNumber,
  object: isRecord,
  quantity: (value) => isText(value) || isNumber(value),
  string: isText,
};

/** Of the other built-in lists, the server stores two items of one key, but refuses to apply them. */
const UNIQUE_LISTS = /\.core\.v1\.(?:Container|Volume|VolumeMount|ServicePort)$/;
/** The server drops these unread while their feature is off. */
const GATED_FIELDS = ['stopSignal', 'procMount', 'supplementalGroupsPolicy'];
const IN_BYTES = /(?:memory|storage|sizeLimit)$/;
/** No one means fewer bytes than this, but the server prints 1.2Gi as 1288490188800m. */
const FEWEST_BYTES = 1000;
/** Far more than are shown. With aliases, a short text can have millions. */
const MOST_FAULTS = 5000;
const LONGEST_CHOICE = 100;

/** `origin` says whose schema it is. */
export function fieldFaults(object: object, root: Schema, origin: string): Fault[] {
  const faults: Fault[] = [];
  const visit = (value: unknown, schema: Schema | undefined, path: FieldPath): void => {
    if (!schema || value === null || isPlaceholder(value) || faults.length > MOST_FAULTS) return;
    // Go also reads bytes from a list of numbers.
    if (schema.format === 'byte' && Array.isArray(value)) return;
    if (!FITS[schema.type](value)) {
      faults.push(typeFault(value, schema, path));
    } else if (Array.isArray(value)) {
      faults.push(...duplicateFaults(value, schema, path));
      value.forEach((item, index) => visit(item, schema.items, [...path, index]));
    } else if (isRecord(value)) {
      faults.push(...keyFaults(value, schema, path, origin));
      for (const [key, child] of Object.entries(value)) {
        // The server ignores a status that is sent, and keeps one that no longer fits the schema.
        if (path.length > 0 || key !== 'status')
          visit(child, schema.fields.get(key) ?? schema.values, [...path, key]);
      }
    } else {
      faults.push(...scalarFaults(value, schema, path));
    }
  };
  visit(object, root, []);
  return faults;
}

function typeFault(value: unknown, schema: Schema, path: FieldPath): Fault {
  const message = `${fieldLabelOf(path)} must be ${describeType(schema.type)}`;
  const fault = { code: 'wrong-type', severity: 'error', path } as const;
  if (schema.type === 'string' && typeof value !== 'object') {
    const reading = typeof value === 'boolean' ? 'true or false' : 'a number';
    return { ...fault, message: `${message}. Without quotes, this is ${reading}.`, quotes: 'add' };
  }
  const unquoted = typeof value === 'string' ? resolvePlain(value) : null;
  return unquoted !== null && FITS[schema.type](unquoted)
    ? { ...fault, message: `${message}. In quotes, this is text.`, quotes: 'remove' }
    : { ...fault, message: `${message}.` };
}

function keyFaults(
  map: Record<string, unknown>,
  schema: Schema,
  path: FieldPath,
  origin: string,
): Fault[] {
  const isUnknown = (key: string) =>
    !schema.fields.has(key) && !key.startsWith('$') && (path.length > 0 || key !== 'status');
  const unknown = (schema.isClosed ? Object.keys(map).filter(isUnknown) : []).map((key): Fault => {
    const unused = [...schema.fields.keys()].filter((field) => !Object.hasOwn(map, field));
    const meant = closestTo(key, unused);
    const message = `Unknown field "${key}"${meant ? '' : ` ${origin}`}.${didYouMean(meant)}`;
    const at = { path: [...path, key], isInKey: true };
    return { code: 'unknown-field', severity: 'error', message, ...at, meant };
  });
  const missing = enforcedFields(schema)
    // A CRD may let a required field be null.
    .filter((key) => (schema.definition ? (map[key] ?? undefined) : map[key]) === undefined)
    .filter((key) => !unknown.some(({ meant }) => meant === key))
    .map((key) => missingField([...path, key]));
  return [...unknown, ...missing];
}

export function missingField(path: FieldPath): Fault {
  const message = `The required field "${String(path.at(-1))}" is missing.`;
  return { code: 'missing-field', severity: 'error', message, path };
}

function briefly(choice: unknown): string {
  if (Array.isArray(choice)) return '[…]';
  if (isRecord(choice)) return '{…}';
  return isText(choice) ? choice : stringifyJson(choice);
}

function scalarFaults(value: unknown, schema: Schema, path: FieldPath): Fault[] {
  const bad = (message: string, meant?: string): Fault[] => [
    { code: 'bad-value', severity: 'error', message: message + didYouMean(meant), path, meant },
  ];
  const key = String(path.at(-1));
  // To a built-in kind, empty text is no value.
  if (schema.enum && value !== '' && !schema.enum.some((each) => isDeepStrictEqual(each, value))) {
    const allowed = schema.enum.map(briefly);
    const shown = allowed.filter(Boolean).map((each) => shorten(each, LONGEST_CHOICE));
    const message = `${fieldLabelOf(path)} must be one of ${listSome(shown, 12)}.`;
    const meant = isText(value) ? closestTo(value, allowed) : undefined;
    const severity = GATED_FIELDS.includes(key) ? 'warning' : 'error';
    return bad(message, meant).map((fault) => ({ ...fault, severity }));
  }
  if (!isText(value)) return [];
  if (schema.format === 'byte' && !isBase64(value) && !isSecretMask(value))
    return bad(`${fieldLabelOf(path)} must be base64.`);
  if (schema.type !== 'quantity') return [];
  if (!isQuantity(value)) {
    const [, amount, unit] = /^([\d.]+) ?([KMGT])i?B?$/i.exec(value) ?? [];
    const meant =
      amount && unit && IN_BYTES.test(key) ? `${amount}${unit.toUpperCase()}i` : undefined;
    return bad(`"${value}" is not a quantity, such as 250m, 2, 512Mi or 1G.`, meant);
  }
  if (!IN_BYTES.test(key) || !value.endsWith('m') || parseQuantity(value) >= FEWEST_BYTES)
    return [];
  const meant = value.replace(/m$/, 'Mi');
  const message = `"${value}" counts thousandths of a byte.${didYouMean(meant)}`;
  return [{ code: 'resources', severity: 'warning', message, path, meant }];
}

function duplicateFaults(items: readonly unknown[], schema: Schema, path: FieldPath): Fault[] {
  const { listType, listKeys, items: item } = schema;
  if (listType !== 'map' || listKeys.length === 0) return [];
  const isRefused = item?.definition === undefined || UNIQUE_LISTS.test(item.definition);
  const seen = new Set<string>();
  return items.flatMap((each, index): Fault[] => {
    const values = listKeys.map((key) => valueAt(each, [key]) ?? item?.fields.get(key)?.default);
    if (values.includes(undefined) || values.some(isPlaceholder)) return [];
    const identity = listKeys.map((key, at) => `${key} ${stringifyJson(values[at])}`).join(' and ');
    if (seen.size < seen.add(identity).size) return [];
    return [
      {
        code: 'duplicate-item',
        severity: isRefused ? 'error' : 'warning',
        message: `Another item of ${String(path.at(-1))} has the ${identity}.`,
        path: [...path, index, ...listKeys.slice(0, 1)],
      },
    ];
  });
}
