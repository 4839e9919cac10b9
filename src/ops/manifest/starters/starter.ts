import type { TypeRef } from '../../model';
import { blank, toSnippet, type Blank } from './snippet';

/** The least that makes a useful object of one kind. */
export interface Starter {
  readonly type: TypeRef;
  readonly name: string;
  readonly clusterScoped?: boolean;
  /** All but the type and the metadata, unless it gives its own. */
  readonly body: (name: Blank, namespace: Blank) => object;
  readonly comments?: readonly string[];
}

export function starterSnippet(
  { type, clusterScoped, body, comments, ...starter }: Starter,
  inNamespace: string,
): string {
  const [name, namespace] = [blank(starter.name), blank(inNamespace)];
  const metadata = clusterScoped ? { name } : { name, namespace };
  return toSnippet(
    { apiVersion: type.apiVersion, kind: type.kind, metadata, ...body(name, namespace) },
    comments,
  );
}
