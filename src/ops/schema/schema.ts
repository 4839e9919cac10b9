import { isRecord, type FieldPath } from '../model';
import { OBJECT_META, type Definitions, type OpenApiSchema } from './openapi';

const JSON_TYPES = ['object', 'array', 'string', 'integer', 'number', 'boolean'] as const;
export type ValueType = (typeof JSON_TYPES)[number] | 'intOrString' | 'quantity' | 'any';

export type Constraints = Readonly<OpenApiSchema>;

/** What one field may hold, with references followed. It may hold itself, so its parts are made on use. */
export interface Schema {
  readonly type: ValueType;
  /** The Go type, such as `io.k8s.api.core.v1.Container`. The parts of a CRD's schema have none. */
  readonly definition?: string;
  readonly description?: string;
  readonly format?: string;
  readonly minimum?: number;
  /** Only a CRD's schema has them, as the server holds no Go type to its schema. */
  readonly constraints?: Constraints;
  /** The server stores a null here. */
  readonly isNullable: boolean;
  /** What the server fills in, if the schema says so. */
  readonly default?: unknown;
  readonly enum?: readonly unknown[];
  /** One with a default may still be left out. */
  readonly required: readonly string[];
  readonly fields: ReadonlyMap<string, Schema>;
  /** Whether a key that is not among `fields` is a mistake. */
  readonly isClosed: boolean;
  /** The values of a map with keys of the user's choice. */
  readonly values?: Schema;
  readonly items?: Schema;
  readonly listType?: 'atomic' | 'set' | 'map';
  /** The fields that tell the items of a `map` list apart. An item may leave one to its default. */
  readonly listKeys: readonly string[];
  /** The one key by which a strategic merge patch matches items. */
  readonly mergeKey?: string;
  /** A strategic merge drops the keys that the patch leaves out, as they exclude each other. */
  readonly retainsKeys: boolean;
}

/** How the pattern starts that controller-gen gives a quantity. */
const QUANTITY_PATTERN = String.raw`^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))`;

const HEAD: Record<string, OpenApiSchema> = {
  apiVersion: { type: 'string', description: 'The API group and version of this object.' },
  kind: { type: 'string', description: 'The kind of this object.' },
  metadata: { $ref: OBJECT_META },
};

export function schemaAt(root: Schema | undefined, path: FieldPath): Schema | undefined {
  return path.reduce<Schema | undefined>(
    (schema, step) =>
      typeof step === 'number' ? schema?.items : (schema?.fields.get(step) ?? schema?.values),
    root,
  );
}

/** The schema of a kind that Go code defines. */
export function definitionSchema(name: string, definitions: Definitions): Schema {
  return read({ $ref: name }, definitions);
}

/** The schema of a kind that a CRD defines, which need not spell out its type and metadata. */
export function customSchema(written: OpenApiSchema, definitions: Definitions): Schema {
  return read({ ...written, 'x-kubernetes-embedded-resource': true }, definitions);
}

/** A CRD in a file may be half written, so no keyword is trusted to have its proper type. */
function read(
  field: OpenApiSchema,
  definitions: Definitions,
  isInGoType = false,
  isInOpenList = false,
): Schema {
  // A reference is wrapped in `allOf` where the field has keywords of its own.
  const definition = textOf(field.$ref ?? field.allOf?.[0]?.$ref)
    ?.split('/')
    .at(-1);
  const own = { ...(definition && definitions[definition]), ...field };
  const isGo = isInGoType || definition !== undefined;
  const keepsUnknown = isInOpenList || own['x-kubernetes-preserve-unknown-fields'] === true;
  const part = (child: unknown) =>
    read(isRecord(child) ? child : {}, definitions, isGo, keepsUnknown && own.type === 'array');
  const written = isRecord(own.properties) ? own.properties : undefined;
  const properties = own['x-kubernetes-embedded-resource'] ? { ...written, ...HEAD } : written;
  // A map of a CRD that has no properties takes no key.
  const isSpeltOut = !!written || (!isGo && !properties && own.type === 'object');
  const fields = once(
    () => new Map(Object.entries(properties ?? {}).map(([key, child]) => [key, part(child)])),
  );
  const [values, items] = [own.additionalProperties, own.items].map((child) =>
    once(() => (child ? part(child) : undefined)),
  );
  return {
    type: typeOf(own, definition),
    definition,
    description: textOf(own.description),
    format: textOf(own.format),
    minimum: own.minimum,
    constraints: isGo ? undefined : own,
    isNullable: own.nullable === true,
    default: isGo && isZeroValue(own.default) ? undefined : own.default,
    enum: Array.isArray(own.enum) ? own.enum : undefined,
    required: textsOf(own.required),
    isClosed: isSpeltOut && !own.additionalProperties && !keepsUnknown,
    listType: own['x-kubernetes-list-type'],
    listKeys: textsOf(own['x-kubernetes-list-map-keys']),
    mergeKey: own['x-kubernetes-patch-merge-key'],
    retainsKeys: textOf(own['x-kubernetes-patch-strategy'])?.includes('retainKeys') ?? false,
    get fields() {
      return fields();
    },
    get values() {
      return values?.();
    },
    get items() {
      return items?.();
    },
  };
}

function typeOf(schema: OpenApiSchema, definition: string | undefined): ValueType {
  if (definition?.endsWith('.resource.Quantity')) return 'quantity';
  // Its schema says "object", but it takes any JSON.
  if (definition?.endsWith('.runtime.RawExtension')) return 'any';
  if (schema['x-kubernetes-int-or-string'] || schema.format === 'int-or-string')
    return textOf(schema.pattern)?.startsWith(QUANTITY_PATTERN) ? 'quantity' : 'intOrString';
  return JSON_TYPES.find((type) => type === schema.type) ?? 'any';
}

/** Go types publish this as the default of every field that is no pointer. */
function isZeroValue(value: unknown): boolean {
  return !value || (isRecord(value) && Object.keys(value).length === 0);
}

function textOf(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

/** Each once: a starter would otherwise multiply a field that is required twice at every level. */
function textsOf(value: unknown): string[] {
  return Array.isArray(value) ? [...new Set(value.filter((item) => typeof item === 'string'))] : [];
}

function once<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => (made ??= { value: make() }).value;
}
