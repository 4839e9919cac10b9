import { requestJson, type Cluster, type Resource } from '../../cluster';
import { hasHttpStatus, shorten } from '../../model';
import { blank } from './snippet';
import type { Starter } from './starter';

/** Deep enough for a pod template inside a custom resource, and the end of a schema that holds itself. */
const DEEPEST = 12;
const LONGEST_DESCRIPTION = 90;
const NOT_THE_BODY = ['apiVersion', 'kind', 'metadata', 'status'];

interface Schema {
  $ref?: string;
  allOf?: Schema[];
  type?: string;
  format?: string;
  description?: string;
  default?: unknown;
  enum?: unknown[];
  minimum?: number;
  required?: string[];
  properties?: Record<string, Schema>;
  items?: Schema;
  'x-kubernetes-group-version-kind'?: { group: string; version: string; kind: string }[];
}

type Schemas = Record<string, Schema>;

/** Has the fields that the cluster's schema requires, and lists the optional ones in a comment. */
export async function starterFromSchema(
  cluster: Cluster,
  resource: Resource,
  signal: AbortSignal,
): Promise<Starter> {
  const schemas = await readSchemas(cluster, resource, signal);
  const isOurs = ({ group, kind }: { group: string; kind: string }) =>
    group === resource.group && kind === resource.kind;
  const root =
    Object.values(schemas).find((schema) =>
      schema['x-kubernetes-group-version-kind']?.some(isOurs),
    ) ?? {};
  const spec = root.properties?.spec;
  const required = [...(root.required ?? []), ...(spec ? ['spec'] : [])].filter(
    (key) => !NOT_THE_BODY.includes(key),
  );
  const optional = optionalFields(
    spec ? resolve(spec, schemas) : root,
    schemas,
    spec ? [] : NOT_THE_BODY,
  );
  return {
    type: resource,
    name: 'example',
    clusterScoped: !resource.namespaced,
    body: () => sampleObject({ ...root, required }, schemas, 0),
    comments: optional.length > 0 ? [`Optional fields${spec ? ' of spec' : ''}:`, ...optional] : [],
  };
}

/** An aggregated API need not publish a schema, and a new CRD's takes a moment. */
async function readSchemas(
  { connection }: Cluster,
  { group, apiVersion }: Resource,
  signal: AbortSignal,
): Promise<Schemas> {
  try {
    const path = `/openapi/v3/${group ? 'apis' : 'api'}/${apiVersion}`;
    const { body } = await requestJson(connection.transport, { path, signal });
    return (body as { components?: { schemas?: Schemas } }).components?.schemas ?? {};
  } catch (error) {
    if (hasHttpStatus(error, 404)) return {};
    throw error;
  }
}

/** Built-in kinds wrap a reference in `allOf`, so that the field can have its own description. */
function resolve(schema: Schema, schemas: Schemas): Schema {
  const name = (schema.$ref ?? schema.allOf?.[0]?.$ref)?.split('/').at(-1);
  return { ...(name ? schemas[name] : undefined), ...schema };
}

function sampleObject(
  { required = [], properties = {} }: Schema,
  schemas: Schemas,
  depth: number,
): object {
  const keys = depth < DEEPEST ? required : [];
  return Object.fromEntries(
    keys.map((key) => [key, sample(properties[key] ?? {}, schemas, depth + 1)]),
  );
}

function sample(field: Schema, schemas: Schemas, depth: number): unknown {
  const schema = resolve(field, schemas);
  if (schema.type === 'object') return sampleObject(schema, schemas, depth);
  if (schema.type === 'array')
    return depth < DEEPEST ? [sample(schema.items ?? {}, schemas, depth + 1)] : [];
  // Built-in schemas give Go's zero value as the default of a required field.
  const options = [schema.default || undefined, ...(schema.enum ?? [])].filter(isScalar);
  if (schema.type === 'boolean') return blank(...new Set([...options, false, true]));
  if (options.length > 0) return blank(...new Set(options));
  if (schema.type === 'integer' || schema.type === 'number') return blank(schema.minimum ?? 1);
  return blank(schema.format === 'date-time' ? new Date().toISOString() : 'example');
}

function isScalar(value: unknown): value is string | number | boolean {
  return ['string', 'number', 'boolean'].includes(typeof value);
}

function optionalFields(
  { properties = {}, required = [] }: Schema,
  schemas: Schemas,
  omitted: readonly string[],
): string[] {
  return Object.entries(properties)
    .filter(([key]) => !required.includes(key) && !omitted.includes(key))
    .map(([key, field]) => {
      const { type = 'any', description = '' } = resolve(field, schemas);
      const [sentence = ''] = description.split(/(?<=\.)\s/, 1);
      const summary = shorten(sentence, LONGEST_DESCRIPTION);
      // A line break would end the comment, and make the cluster's text part of the manifest.
      return `  ${`${key} (${type}) ${summary}`.replace(/[\s\u0085]+/g, ' ').trimEnd()}`;
    });
}
