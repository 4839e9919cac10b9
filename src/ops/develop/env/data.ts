import { selectionOf, type Lookup, type Named } from '../../cluster';
import {
  isSecret,
  qualifiedName,
  type ConfigMap,
  type KubeObject,
  type ObjectMeta,
  type Type,
} from '../../model';

/** What is known of an object: itself, that it does not exist, or why it cannot be read. */
export type Reading<T> =
  | { readonly state: 'found'; readonly object: T }
  | { readonly state: 'missing' | 'unread'; readonly why: string };

/** Unlike `lookup.get`, it does not count a refusal against the whole kind. */
export function readNamed<T extends KubeObject>(
  lookup: Lookup,
  named: Named & Type<T>,
): Reading<T> {
  const { state, items, error } = lookup.watch(selectionOf<T>({ ...named }));
  const object = items.get(qualifiedName(named));
  const what = `${named.kind} ${named.name}`;
  if (object) return { state: 'found', object };
  if (state === 'loading') return { state: 'unread', why: `${what} is still loading.` };
  if (state !== 'failed') return { state: 'missing', why: `${what} does not exist.` };
  const why =
    error?.code === 'Forbidden'
      ? `You may not read ${what}.`
      : `${what} could not be read. ${error?.message ?? ''}`;
  return { state: 'unread', why };
}

/** The keys of a ConfigMap or a Secret that can become variables. `binaryData` cannot. */
export function textsOf(object: KubeObject): Map<string, string> {
  const decode = (value: string) =>
    isSecret(object) ? Buffer.from(value, 'base64').toString() : value;
  const { data = {} } = object as ConfigMap;
  return new Map(Object.entries(data).map(([key, value]) => [key, decode(value)]));
}

/** The keys that can become files. */
export function bytesOf(object: KubeObject): Map<string, Buffer> {
  const { data = {}, binaryData = {} } = object as ConfigMap;
  const decode = (map: Record<string, string>, encoding: BufferEncoding) =>
    Object.entries(map).map(([key, value]) => [key, Buffer.from(value, encoding)] as const);
  return new Map([
    ...decode(data, isSecret(object) ? 'base64' : 'utf8'),
    ...decode(binaryData, 'base64'),
  ]);
}

export function namedIn({ namespace }: ObjectMeta, type: Type, name = ''): Named {
  return { apiVersion: type.apiVersion, kind: type.kind, namespace, name };
}
