import { DEFAULT_TIMEOUT_SECONDS, isRecord, OpsError } from '../../ops';
import type { Call, Param } from './call';

/** Checks the value of one argument. */
export interface ArgType<T> {
  /** Completes "must be …". */
  readonly expected: string;
  /** Undefined if the value is not acceptable. */
  parse(value: unknown): T | undefined;
}

function guarded<T>(expected: string, accepts: (value: unknown) => value is T): ArgType<T> {
  return { expected, parse: (value) => (accepts(value) ? value : undefined) };
}

const isString = (value: unknown) => typeof value === 'string';

export const text = guarded(
  'a non-empty string',
  (value): value is string => isString(value) && value !== '',
);
export const anyText = guarded('a string', isString);
export const boolean = guarded('true or false', (value) => typeof value === 'boolean');
export const record = guarded('an object', isRecord);
export const anything: ArgType<unknown> = { expected: 'a value', parse: (value) => value };

export const seconds = guarded(
  'a number of seconds, 0 or more',
  (value): value is number => typeof value === 'number' && Number.isFinite(value) && value >= 0,
);

export const textList = guarded(
  'a list of strings',
  (value): value is string[] => Array.isArray(value) && value.every(isString),
);

export const textMap = guarded(
  'an object whose values are strings',
  (value): value is Record<string, string> =>
    isRecord(value) && Object.values(value).every(isString),
);

export function wholeNumber(least = 0, most = 2 ** 31 - 1): ArgType<number> {
  return guarded(
    `a whole number from ${least} to ${most}`,
    (value): value is number =>
      typeof value === 'number' && Number.isInteger(value) && value >= least && value <= most,
  );
}

export function oneOf<const T extends string>(...values: T[]): ArgType<T> {
  return guarded(`one of ${values.join(', ')}`, (value): value is T => values.includes(value as T));
}

/** Reads one argument. The error does not quote the value, which may be a secret. */
export function readArg<T>(call: Call, key: string, type: ArgType<T>): T | undefined {
  const value = call.args[key];
  if (value === undefined || value === null) return undefined;
  const parsed = type.parse(value);
  if (parsed === undefined)
    throw new OpsError('InvalidArgument', `"${key}" must be ${type.expected}.`);
  return parsed;
}

export function missing(key: string): OpsError {
  return new OpsError('InvalidArgument', `"${key}" is required.`);
}

export function optional<T>(key: string, type: ArgType<T>, doc: string): Param<T | undefined> {
  return { docs: { [key]: doc }, resolve: (call) => readArg(call, key, type) };
}

export function withDefault<T extends string | number | boolean>(
  key: string,
  type: ArgType<T>,
  fallback: NoInfer<T>,
  doc: string,
): Param<T> {
  return {
    docs: { [key]: fallback === false ? doc : `${doc} Default: \`${String(fallback)}\`.` },
    resolve: (call) => readArg(call, key, type) ?? fallback,
  };
}

export function flag(key: string, doc: string, fallback = false): Param<boolean> {
  return withDefault(key, boolean, fallback, doc);
}

/** An interactive call that lacks it asks. Any other is refused. */
export function required<T>(
  key: string,
  type: ArgType<T>,
  doc: string,
  ask?: (call: Call) => Promise<T>,
): Param<T> {
  return {
    docs: { [key]: doc },
    resolve: (call) => {
      const value = readArg(call, key, type);
      if (value !== undefined) return value;
      if (call.interactive && ask) return ask(call);
      throw missing(key);
    },
  };
}

/** Several parameters as one, whose value is an object. */
export function group<T extends object>(params: { [K in keyof T]: Param<T[K]> }): Param<T> {
  const entries = Object.entries<Param<unknown>>(params);
  return {
    docs: Object.fromEntries(entries.flatMap(([, { docs }]) => Object.entries(docs))),
    resolve: async (call) => {
      const values: Record<string, unknown> = {};
      for (const [name, param] of entries) values[name] = await call.value(param);
      return values as T;
    },
  };
}

/** `timeout`, where 0 means no limit, as it does to kubectl. Its value is then `Infinity`. */
export function timeLimit(fallback: number, doc: string): Param<number> {
  const given = withDefault('timeout', seconds, fallback, `${doc} 0 means no limit.`);
  return { docs: given.docs, resolve: async (call) => (await call.value(given)) || Infinity };
}

export interface WriteOptions {
  readonly dryRun: boolean;
  readonly wait: boolean;
  readonly timeout: number;
}

export const writeOptions = group<WriteOptions>({
  dryRun: flag('dryRun', 'Only ask the server what would happen.'),
  wait: flag('wait', 'Wait until the result is ready, or gone.'),
  timeout: timeLimit(DEFAULT_TIMEOUT_SECONDS, 'Seconds for the write and the wait.'),
});
