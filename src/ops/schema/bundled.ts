import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { typeKey, type TypeRef } from '../model';
import { kindsIn, type Definitions } from './openapi';
import { definitionSchema, type Schema } from './schema';

/** A kind that objects can be written of. */
export interface KnownKind extends TypeRef {
  readonly namespaced: boolean;
  readonly shortNames: readonly string[];
}

/** What `npm run schemas` writes. */
interface Bundle {
  /** The release of Kubernetes, such as `1.34`. */
  readonly release: string;
  readonly kinds: readonly KnownKind[];
  readonly definitions: Definitions;
}

let bundle: Bundle | undefined;
let schemas: Map<string, Schema> | undefined;

/** The built-in kinds, for when no cluster can be asked. The build copies the file beside this code. */
export function bundled(): Bundle {
  bundle ??= JSON.parse(readFileSync(join(__dirname, 'built-in-schemas.json'), 'utf8')) as Bundle;
  return bundle;
}

export function bundledSchema(type: TypeRef): Schema | undefined {
  const { definitions } = bundled();
  schemas ??= new Map(
    [...kindsIn(definitions)].map(([key, name]) => [key, definitionSchema(name, definitions)]),
  );
  return schemas.get(typeKey(type));
}
