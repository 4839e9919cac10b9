import * as z from 'zod';
import { isRecord } from '../../ops';

// The title of each schema completes the sentence "… must be …".

export const text = z.string().min(1).meta({ title: 'a non-empty string' });
export const anyText = z.string().meta({ title: 'a string' });
export const boolean = z.boolean().meta({ title: 'true or false' });
export const anything = z.unknown();
export const seconds = z.number().min(0).meta({ title: 'a number of seconds, 0 or more' });
export const textList = z.array(z.string()).readonly().meta({ title: 'a list of strings' });

export const scalarAsText = z
  .union([z.string(), z.number(), z.boolean()])
  .transform(String)
  .meta({ title: 'a string, a number or a boolean' });

// `z.record` would copy the object, and lose a key named `__proto__`.
export const record = z
  .custom<Record<string, unknown>>(isRecord)
  .meta({ title: 'an object', type: 'object' });

export const dataOrText = z
  .union([z.string(), z.array(anything.meta({ type: 'object' })), record])
  .meta({ title: 'an object, a list, or YAML or JSON text' });

export const textMap = z
  .custom<Record<string, string>>(
    (value) => isRecord(value) && Object.values(value).every((each) => typeof each === 'string'),
  )
  .meta({
    title: 'an object whose values are strings',
    type: 'object',
    additionalProperties: { type: 'string' },
  });

export const scalarsAsText = z
  .custom<Record<string, string | number | boolean>>(
    (value) =>
      isRecord(value) && Object.values(value).every((each) => scalarAsText.safeParse(each).success),
  )
  .meta({ type: 'object', additionalProperties: { type: ['string', 'number', 'boolean'] } })
  .transform((map) =>
    Object.fromEntries(Object.entries(map).map(([key, each]) => [key, String(each)])),
  )
  .meta({ title: 'an object whose values are strings, numbers or booleans' });

export function wholeNumber(least = 0, most = 2 ** 31 - 1) {
  const title = `a whole number from ${least} to ${most}`;
  return z.int().min(least).max(most).meta({ title });
}

export function oneOf<const T extends string>(...values: T[]): z.ZodType<T> {
  return z.enum(values).meta({ title: `one of ${values.join(', ')}` });
}

/** A number as a person types it, if `schema` takes it. */
export function typedNumber(schema: z.ZodType<number>, typed: string): number | undefined {
  return /^\d+$/.test(typed.trim()) ? schema.safeParse(Number(typed)).data : undefined;
}
