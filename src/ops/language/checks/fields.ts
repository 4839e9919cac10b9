// An object against its schema.
import { isDeepStrictEqual } from 'node:util';
import { closestTo, isBase64, resolvePlain } from '../../manifest';
import {
  isBuiltIn,
  isRecord,
  isSecretMask,
  listSome,
  parseQuantity,
  shorten,
  stringifyJson,
  valueAt,
  type FieldPath,
  type TypeRef,
} from '../../model';
import type { Schema, ValueType } from '../../schema';
import { isPlaceholder } from '../contents';
import { startsWithPath } from '../places';
import { countsWhenEmpty, enforcedFields } from '../required';
import { describeType, isQuantity } from '../values';
import { constraintFaults } from './constraints';
import { didYouMean, fieldLabelOf, missingField, type Fault } from './fault';
import { ruleOf } from './rules';
import { Part } from './rules/part';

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
const HEAD = ['apiVersion', 'kind'];
const IN_BYTES = /(?:memory|storage|sizeLimit)$/;
/** No one means fewer bytes than this, but the server prints 1.2Gi as 1288490188800m. */
const FEWEST_BYTES = 1000;
/** Far more than are shown. With aliases, a short text can have millions. */
const MOST_FAULTS = 5000;
const LONGEST_CHOICE = 100;

/** `origin` says whose schema it is. */
export function fieldFaults(object: TypeRef, root: Schema, origin: string): Fault[] {
  const faults: Fault[] = [];
  const hasRules = isBuiltIn(object);
  const visit = (value: unknown, schema: Schema | undefined, path: FieldPath): void => {
    if (!schema || isPlaceholder(value) || faults.length > MOST_FAULTS) return;
    if (value === null) {
      if (typeof path.at(-1) === 'number') visitEmptyItem(schema, path);
      return;
    }
    // Go also reads bytes from a list of numbers.
    if (schema.format === 'byte' && Array.isArray(value) && !schema.constraints) return;
    if (!fitsType(value, schema)) {
      faults.push(typeFault(value, schema, path));
      return;
    }
    const before = faults.length;
    if (Array.isArray(value)) {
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
    const further = schema.constraints ? constraintFaults(value, schema.constraints, path) : [];
    if (hasRules && schema.definition) ruleOf(schema.definition)?.(new Part(object, path, further));
    if (further.length > 0)
      faults.push(...unexplained(further.slice(0, MOST_FAULTS), faults.slice(before), path));
  };
  /** Go reads a dash with nothing after it as an item with no fields. */
  const visitEmptyItem = (schema: Schema, path: FieldPath) => {
    if (schema.definition && schema.type === 'object') visit({}, schema, path);
    else if (schema.enum && !schema.constraints) visit('', schema, path);
    else if (
      schema.constraints &&
      !schema.isNullable &&
      schema.default === undefined &&
      schema.type !== 'any'
    )
      faults.push(typeFault(null, schema, path));
  };
  visit(object, root, []);
  return faults;
}

/** Leaves out what only follows from a slip in the map at `path`, so that one mistake has one mark. */
function unexplained(faults: Fault[], slips: readonly Fault[], path: FieldPath): Fault[] {
  const errors = slips.filter(({ severity }) => severity === 'error');
  const hasSlip = errors.some((slip) => slip.path.length <= path.length + 1);
  const misspelt = errors.flatMap(({ isInKey, meant, path }) =>
    isInKey && meant ? [[...path.slice(0, -1), meant]] : [],
  );
  return faults.filter(
    (fault) =>
      !['conflict', 'missing-field'].includes(fault.code) ||
      !(hasSlip || misspelt.some((meant) => startsWithPath(fault.path, meant))),
  );
}

function fitsType(value: unknown, { type, constraints }: Schema): boolean {
  // To the server, a CRD's quantity is an integer or a string.
  return FITS[type === 'quantity' && constraints ? 'intOrString' : type](value);
}

function typeFault(value: unknown, schema: Schema, path: FieldPath): Fault {
  const message = `${fieldLabelOf(path)} must be ${describeType(schema.type)}`;
  const fault = { code: 'wrong-type', severity: 'error', path } as const;
  if (schema.type === 'string' && typeof value !== 'object') {
    const reading = typeof value === 'boolean' ? 'true or false' : 'a number';
    return { ...fault, message: `${message}. Without quotes, this is ${reading}.`, quotes: 'add' };
  }
  if (
    schema.constraints &&
    typeof value === 'number' &&
    ['quantity', 'intOrString'].includes(schema.type)
  )
    return {
      ...fault,
      message: `${fieldLabelOf(path)} needs quotes: this kind takes a fraction only as text.`,
      quotes: 'add',
    };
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
    .concat(path.length > 0 && schema.constraints?.['x-kubernetes-embedded-resource'] ? HEAD : [])
    .filter((key) => isMissing(map[key], key, schema))
    .filter((key) => !unknown.some(({ meant }) => meant === key))
    .map((key) => missingField([...path, key]));
  return [...unknown, ...missing];
}

/** Go cannot tell empty text or an empty list from none. A CRD may let a required field be null. */
function isMissing(value: unknown, key: string, { definition, fields }: Schema): boolean {
  if (value === null) return !fields.get(key)?.isNullable;
  const isEmpty = (value === '' || Array.isArray(value)) && value.length === 0;
  return (
    value === undefined ||
    (isEmpty && (definition !== undefined || (HEAD.includes(key) && fields.has('metadata'))))
  );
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
  const isUnset = value === '' && !schema.constraints && !countsWhenEmpty(path);
  if (schema.enum && !isUnset && !schema.enum.some((each) => isDeepStrictEqual(each, value))) {
    const allowed = schema.enum.map(briefly);
    const shown = allowed.filter(Boolean).map((each) => shorten(each, LONGEST_CHOICE));
    const message = `${fieldLabelOf(path)} must be one of ${listSome(shown, 12)}.`;
    const meant = isText(value) ? closestTo(value, allowed) : undefined;
    const severity = GATED_FIELDS.includes(key) ? 'warning' : 'error';
    return bad(message, meant).map((fault) => ({ ...fault, severity }));
  }
  const isInt32 = schema.format === 'int32' || schema.type === 'intOrString';
  if (isInt32 && !schema.constraints && isNumber(value) && (value >= 2 ** 31 || value < -(2 ** 31)))
    return bad(`${fieldLabelOf(path)} is too large for a 32-bit integer.`);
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
  if (listType === 'set' && schema.constraints) return repeatedItems(items, path);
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

function repeatedItems(items: readonly unknown[], path: FieldPath): Fault[] {
  const [seen, message] = [new Set<string>(), `${fieldLabelOf(path)} already has this item.`];
  return items.flatMap((item, index): Fault[] =>
    seen.size < seen.add(stringifyJson(item)).size
      ? []
      : [{ code: 'duplicate-item', severity: 'error', message, path: [...path, index] }],
  );
}
