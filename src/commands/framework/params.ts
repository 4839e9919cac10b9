import type * as z from 'zod';
import { DEFAULT_TIMEOUT_SECONDS, OpsError } from '../../ops';
import type { Argument, Call, Param } from './call';
import { boolean, seconds } from './schemas';

type Awaitable<T> = T | Promise<T>;

/** Of two arguments with one key the later counts, so a command can describe it anew. */
export function argsOf(...params: readonly Param<unknown>[]): Argument[] {
  return [...new Map(params.flatMap(({ args }) => args).map((arg) => [arg.key, arg])).values()];
}

export function missing(key: string): OpsError {
  return new OpsError('InvalidArgument', `"${key}" is required.`);
}

export function optional<T>(
  key: string,
  schema: z.ZodType<T>,
  doc: string,
): Argument<T> & Param<T | undefined> {
  const argument = { key, schema, doc };
  return { ...argument, args: [argument], resolve: (call) => call.given(argument) };
}

export function withDefault<T extends string | number | boolean>(
  key: string,
  schema: z.ZodType<T>,
  fallback: NoInfer<T>,
  doc: string,
): Param<T> {
  const argument = { key, schema, doc, fallback };
  return { args: [argument], resolve: (call) => call.given(argument) ?? fallback };
}

export function flag(key: string, doc: string, fallback = false): Param<boolean> {
  return withDefault(key, boolean, fallback, doc);
}

interface Askable<T> {
  readonly args: readonly Argument[];
  /** What the arguments or the click say, if they do. */
  readonly given: (call: Call) => Awaitable<T | undefined>;
  /** For a person. */
  readonly ask?: (call: Call) => Awaitable<T>;
  /** For a caller. By default it is told that the first argument is required. */
  readonly otherwise?: (call: Call) => Awaitable<T>;
}

/** A value for which a person is asked if it was not given. */
export function askable<T>({ args, given, ask, otherwise }: Askable<T>): Param<T> {
  return {
    args,
    async resolve(call) {
      const value = await given(call);
      if (value !== undefined) return value;
      const instead = (call.interactive && ask) || otherwise;
      if (instead) return instead(call);
      throw missing(args[0]?.key ?? '');
    },
  };
}

export function required<T>(
  key: string,
  schema: z.ZodType<T>,
  doc: string,
  ask?: (call: Call) => Awaitable<T>,
): Param<T> {
  const argument = { key, schema, doc, isRequired: true };
  return askable({ args: [argument], given: (call) => call.given(argument), ask });
}

/** An optional parameter, for which a person is asked all the same. */
export function orAsk<T>(
  param: Param<T | undefined>,
  ask: (call: Call) => Awaitable<T | undefined>,
): Param<T | undefined> {
  const given = (call: Call) => call.value(param);
  return askable({ args: param.args, given, ask, otherwise: () => undefined });
}

/** Several parameters as one, whose value is an object. They are resolved in order. */
export function group<T extends object>(params: { [K in keyof T]: Param<T[K]> }): Param<T> {
  return {
    args: argsOf(...Object.values<Param<unknown>>(params)),
    resolve: async (call) => {
      const values: Record<string, unknown> = {};
      for (const [name, param] of Object.entries<Param<unknown>>(params))
        values[name] = await call.value(param);
      return values as T;
    },
  };
}

/** `timeout`, where 0 means no limit, as it does to kubectl. Its value is then `Infinity`. */
export function timeLimit(fallback: number, doc: string): Param<number> {
  const given = withDefault('timeout', seconds, fallback, `${doc} 0 means no limit.`);
  return { args: given.args, resolve: async (call) => (await call.value(given)) || Infinity };
}

export interface WriteOptions {
  readonly dryRun: boolean;
  readonly wait: boolean;
  readonly timeout: number;
}

export const writeOptions = group<WriteOptions>({
  dryRun: flag('dryRun', 'Do a server-side dry run, which changes nothing.'),
  wait: flag('wait', 'Wait until the result is ready, or gone.'),
  timeout: timeLimit(DEFAULT_TIMEOUT_SECONDS, 'Seconds for the write and the wait.'),
});
