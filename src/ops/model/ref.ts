import type { KubeObject } from './object';

/** Names a kind in one version. */
export interface TypeRef {
  readonly apiVersion: string;
  readonly kind: string;
}

/** Names one object on one cluster. It is also a valid target for any command. */
export interface Ref extends TypeRef {
  /** The cluster's alias. */
  readonly cluster: string;
  readonly namespace?: string;
  readonly name: string;
}

export function groupOf({ apiVersion }: Pick<TypeRef, 'apiVersion'>): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

/** `Pod` or `Deployment.apps`: the key of every table of kinds, as kinds repeat across groups. */
export function groupKind(type: TypeRef): string {
  const group = groupOf(type);
  return group ? `${type.kind}.${group}` : type.kind;
}

export function refOf(cluster: string, { apiVersion, kind, metadata }: KubeObject): Ref {
  const { name, namespace } = metadata;
  return { cluster, apiVersion, kind, ...(namespace && { namespace }), name };
}

/** `shop/web`, or the bare name of a cluster-scoped object. */
export function qualifiedName({ namespace, name }: Pick<Ref, 'namespace' | 'name'>): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** `Deployment shop/web` */
export function describeRef(ref: Ref): string {
  return `${ref.kind} ${qualifiedName(ref)}`;
}

/** `Pod shop/web on prod` */
export function describeRefOn(ref: Ref): string {
  return `${describeRef(ref)} on ${ref.cluster}`;
}

/** The same for every version of one object on one cluster. */
export function refKey(ref: Ref): string {
  return `${groupKind(ref)}/${qualifiedName(ref)}`;
}

/** `apps/v1 Deployment`: the same for all objects of one kind in one version. */
export function typeKey({ apiVersion, kind }: TypeRef): string {
  return `${apiVersion} ${kind}`;
}

/** The same for all objects that one list or watch can bring. */
export function collectionKey(ref: TypeRef & Pick<Ref, 'namespace'>): string {
  return `${typeKey(ref)} ${ref.namespace ?? ''}`;
}
