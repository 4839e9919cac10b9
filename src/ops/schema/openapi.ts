/** A schema as the server publishes it, and as a CRD has it. */
export interface OpenApiSchema {
  $ref?: string;
  allOf?: OpenApiSchema[];
  type?: string;
  format?: string;
  pattern?: string;
  description?: string;
  default?: unknown;
  enum?: unknown[];
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: boolean;
  exclusiveMaximum?: boolean;
  multipleOf?: number;
  minLength?: number;
  maxLength?: number;
  minItems?: number;
  maxItems?: number;
  minProperties?: number;
  maxProperties?: number;
  oneOf?: OpenApiSchema[];
  anyOf?: OpenApiSchema[];
  nullable?: boolean;
  required?: string[];
  properties?: Record<string, OpenApiSchema>;
  additionalProperties?: OpenApiSchema | boolean;
  items?: OpenApiSchema;
  'x-kubernetes-group-version-kind'?: { group: string; version: string; kind: string }[];
  'x-kubernetes-list-type'?: 'atomic' | 'set' | 'map';
  'x-kubernetes-list-map-keys'?: string[];
  'x-kubernetes-patch-merge-key'?: string;
  'x-kubernetes-patch-strategy'?: string;
  'x-kubernetes-int-or-string'?: boolean;
  'x-kubernetes-preserve-unknown-fields'?: boolean;
  'x-kubernetes-embedded-resource'?: boolean;
}

/** Schemas by the names that references give them. */
export type Definitions = Readonly<Record<string, OpenApiSchema | undefined>>;

export interface OpenApiDocument {
  components?: { schemas?: Definitions };
}

/** The answer of `/openapi/v3`. */
export interface OpenApiIndex {
  paths?: Record<string, { serverRelativeURL?: string } | undefined>;
}

export const OBJECT_META = 'io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta';

/** The key of an API version in the index. */
export function pathOfApi(apiVersion: string): string {
  return `${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`;
}

/** The name of each kind's definition, by its `typeKey`. */
export function kindsIn(definitions: Definitions): Map<string, string> {
  return new Map(
    Object.entries(definitions).flatMap(([name, definition]) =>
      (definition?.['x-kubernetes-group-version-kind'] ?? []).map(
        ({ group, version, kind }) => [`${group && `${group}/`}${version} ${kind}`, name] as const,
      ),
    ),
  );
}
