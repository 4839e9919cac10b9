import type * as z from 'zod';
import { inputSchemaOf, type Command } from '../framework';

type Schema = z.core.JSONSchema.JSONSchema;

/**
 * A tool's arguments in the part of JSON Schema that all its drafts share. Copilot Chat fails a
 * whole request over one tool that it cannot read, such as one with a tuple. The command still
 * checks what this leaves unsaid.
 */
export function toolSchemaOf(command: Command): Schema {
  return plain(inputSchemaOf(command));
}

function plain(schema: Schema | Schema['items']): Schema {
  if (typeof schema !== 'object' || Array.isArray(schema)) return {};
  const { type, description, properties, required, anyOf, items, prefixItems } = schema;
  const { minimum, minItems, maxItems, additionalProperties } = schema;
  return {
    ...{ type, description, enum: schema.enum, default: schema.default },
    ...{ minimum, minItems, maxItems },
    anyOf: anyOf?.map(plain),
    items: type === 'array' ? plain(prefixItems?.[0] ?? items) : undefined,
    properties:
      properties &&
      Object.fromEntries(Object.entries(properties).map(([key, each]) => [key, plain(each)])),
    required,
    additionalProperties: additionalProperties && plain(additionalProperties),
  };
}
