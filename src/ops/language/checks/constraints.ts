// A value of a custom kind against the limits that its CRD sets. CEL rules are left to the server.
import { isIPv4, isIPv6 } from 'node:net';
import { RE2JS } from 're2js';
import { count, isRecord, stringifyJson, valueAt, type FieldPath } from '../../model';
import type { Constraints } from '../../schema';
import { fieldLabelOf, type Fault } from './fault';
import { CIDR } from './formats';

/** Each takes at least what the server does. */
const FORMATS = new Map<unknown, readonly [words: string, fits: (text: string) => boolean]>([
  [
    'date-time',
    [
      'a time such as 2025-01-31T12:00:00Z',
      (text) => /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d.*(?:Z|[-+]\d\d:\d\d)/i.test(text),
    ],
  ],
  ['date', ['a date such as 2025-01-31', (text) => /^\d{4}-\d\d-\d\d$/.test(text)]],
  ['uuid', ['a UUID', (text) => /^[\da-f]{32}$/i.test(text.replaceAll('-', ''))]],
  ['ipv4', ['an IPv4 address', (text) => isIPv4(text.replace(/^.*:|\b0+(?=\d)/g, ''))]],
  ['ipv6', ['an IPv6 address', isIPv6]],
  ['cidr', ['a CIDR such as 10.0.0.0/8', CIDR.fits]],
]);

const compiled = new WeakMap<Constraints, RE2JS | undefined>();

export function constraintFaults(value: unknown, limits: Constraints, path: FieldPath): Fault[] {
  const demand = unmetBy(value, limits);
  if (demand === undefined) return [];
  // Another file of a kustomization can add to a map or a list.
  const code =
    typeof value === 'object' ? 'conflict' : typeof value === 'string' ? 'bad-format' : 'bad-value';
  return [{ code, severity: 'error', message: `${fieldLabelOf(path)} must ${demand}.`, path }];
}

function unmetBy(value: unknown, limits: Constraints): string | undefined {
  if (typeof value === 'number') return unmetByNumber(value, limits);
  if (typeof value === 'string') return unmetByText(value, limits);
  if (Array.isArray(value))
    return unmetBySize(value.length, 'item', limits.minItems, limits.maxItems);
  if (!isRecord(value)) return undefined;
  if ((limits.minProperties ?? limits.maxProperties ?? limits.oneOf ?? limits.anyOf) === undefined)
    return undefined;
  // The server fills in defaults and drops nulls before it counts.
  const fields = Object.entries(isRecord(limits.properties) ? limits.properties : {});
  const defaulted = fields.filter(([, field]) => isRecord(field) && field.default !== undefined);
  const set = Object.keys(value).filter((key) => value[key] !== null);
  const isNullable = (key: string) =>
    valueAt(limits.properties?.[key] ?? limits.additionalProperties, ['nullable']) === true;
  const mayBeSet = new Set([
    ...set,
    ...Object.keys(value).filter(isNullable),
    ...defaulted.map(([key]) => key),
  ]);
  return (
    unmetBySize(mayBeSet.size, 'field', limits.minProperties, undefined) ??
    unmetBySize(set.length, 'field', undefined, limits.maxProperties) ??
    unmetChoice(set, mayBeSet, limits)
  );
}

function unmetByNumber(value: number, limits: Constraints): string | undefined {
  const { minimum = NaN, maximum = NaN, multipleOf = NaN } = limits;
  if (limits.exclusiveMinimum && value <= minimum) return `be more than ${minimum}`;
  if (limits.exclusiveMaximum && value >= maximum) return `be less than ${maximum}`;
  if (value < minimum) return `be ${minimum} or more`;
  if (value > maximum) return `be at most ${maximum}`;
  const isOff = Number.isInteger(multipleOf) && Math.abs(value % multipleOf) >= 1;
  return isOff ? `be a multiple of ${multipleOf}` : undefined;
}

function unmetByText(text: string, limits: Constraints): string | undefined {
  const [words, fits] = FORMATS.get(limits.format) ?? [];
  if (fits && !fits(text)) return `be ${words ?? ''}`;
  if (patternOf(limits)?.matcher(text).find() === false)
    return `match the pattern ${limits.pattern ?? ''}`;
  const { minLength, maxLength } = limits;
  return (minLength ?? maxLength) === undefined
    ? undefined
    : unmetBySize(Array.from(text).length, 'character', minLength, maxLength);
}

function unmetBySize(size: number, noun: string, least = NaN, most = NaN): string | undefined {
  if (size < least) return `have at least ${count(least, noun)}`;
  return size > most ? `have at most ${count(most, noun)}` : undefined;
}

/** Only alternatives that each require one field, and say nothing else, are judged. */
function unmetChoice(
  set: string[],
  mayBeSet: Set<string>,
  { oneOf, anyOf }: Constraints,
): string | undefined {
  const choices = oneOf ?? anyOf;
  if (!Array.isArray(choices) || choices.length === 0) return undefined;
  const keys = choices.flatMap(
    (choice) => /^\{"required":\["([^"\\]+)"\]\}$/.exec(stringifyJson(choice))?.[1] ?? [],
  );
  if (keys.length < choices.length) return undefined;
  if (!keys.some((key) => mayBeSet.has(key))) return `have one of ${keys.join(', ')}`;
  const isAmbiguous = oneOf && keys.filter((key) => set.includes(key)).length > 1;
  return isAmbiguous ? `have only one of ${keys.join(', ')}` : undefined;
}

/** RE2 is Go's syntax, and takes linear time on any pattern. */
function patternOf(limits: Constraints): RE2JS | undefined {
  if (typeof limits.pattern !== 'string' || compiled.has(limits)) return compiled.get(limits);
  try {
    compiled.set(limits, RE2JS.compile(limits.pattern));
  } catch {
    compiled.set(limits, undefined);
  }
  return compiled.get(limits);
}
