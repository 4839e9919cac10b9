// A Namespace or a CRD takes other objects with it, and none of those may be one that stays.
import pLimit from 'p-limit';
import { listAs, metadataView, type Cluster, type Resource } from '../../cluster';
import { MOST_IN_FLIGHT } from '../../connection';
import {
  CRD,
  ENDPOINTS,
  groupKind,
  hasCode,
  isKind,
  listSome,
  NAMESPACE,
  qualifiedName,
  refKey,
  refOf,
  sameKind,
  SERVICE,
  type CustomResourceDefinition,
  type KubeObject,
  type Ref,
} from '../../model';

const IN_EVERY_NAMESPACE = ['ServiceAccount/default', 'ConfigMap/kube-root-ca.crt'];

function kindDefinedBy({ spec }: CustomResourceDefinition): string {
  return `${spec.names.kind}.${spec.group}`;
}

/** Whether deleting `holder` deletes whatever is at `ref`. */
export function holds(holder: KubeObject, ref: Ref): boolean {
  if (isKind(holder, CRD)) return kindDefinedBy(holder) === groupKind(ref);
  return sameKind(holder, NAMESPACE) && holder.metadata.name === ref.namespace;
}

/** What one plan deletes. */
export interface PlannedDeletions {
  readonly uids: ReadonlySet<string | undefined>;
  /** The same by `refKey`. */
  readonly names: ReadonlySet<string>;
  /** By `refKey`: what only keeps a record of their source. */
  readonly records: ReadonlySet<string>;
  readonly reasonToKeep: (object: KubeObject) => string | undefined;
}

/** Why `holder` must stay for what it holds. */
export async function reasonInContents(
  cluster: Cluster,
  holder: KubeObject,
  going: PlannedDeletions,
  signal: AbortSignal,
): Promise<string | undefined> {
  const isCrd = isKind(holder, CRD);
  if (!isCrd && !sameKind(holder, NAMESPACE)) return undefined;
  await cluster.discovery.refresh(signal);
  const { known, unavailable } = cluster.discovery;
  const kinds = known.filter((resource) =>
    isCrd ? groupKind(resource) === kindDefinedBy(holder) : isNamespaceContent(resource),
  );
  const namespace = isCrd ? undefined : holder.metadata.name;
  const contents = await listAll(cluster, kinds, namespace, signal);
  if (!contents || (isCrd ? kinds.length === 0 : unavailable.length > 0))
    return 'some of its contents cannot be listed';

  // An owner in the same namespace is judged itself, or has just gone.
  const namespaced = new Set(isCrd ? [] : kinds.map(groupKind));
  const stays = (object: KubeObject) => {
    const ref = refOf(cluster.alias, object);
    const { uid, name, deletionTimestamp, ownerReferences = [] } = object.metadata;
    if (deletionTimestamp) return false;
    if (going.uids.has(uid)) return going.reasonToKeep(object) !== undefined;
    return !(
      ownerReferences.some(
        (owner) => going.uids.has(owner.uid) || namespaced.has(groupKind(owner)),
      ) ||
      IN_EVERY_NAMESPACE.includes(`${groupKind(object)}/${name}`) ||
      (sameKind(object, ENDPOINTS) && going.names.has(refKey({ ...ref, ...SERVICE }))) ||
      going.records.has(refKey(ref))
    );
  };
  const names = contents
    .filter(stays)
    .map(({ kind, metadata }) => `${kind} ${qualifiedName(metadata)}`);
  return names.length > 0 ? `it holds ${listSome(names, 3)}` : undefined;
}

export function isNamespaceContent({ namespaced, verbs, plural }: Resource): boolean {
  return namespaced && verbs.includes('list') && verbs.includes('delete') && plural !== 'events';
}

/** Undefined if the user may not list one of the kinds. */
async function listAll(
  cluster: Cluster,
  kinds: readonly Resource[],
  namespace: string | undefined,
  signal: AbortSignal,
): Promise<KubeObject[] | undefined> {
  const lists = await pLimit(MOST_IN_FLIGHT).map(kinds, (type) =>
    listAs(metadataView, cluster, { type, namespace }, signal).catch((error: unknown) => {
      if (!hasCode(error, 'Forbidden', 'NotFound')) throw error;
      return error.code === 'NotFound' ? [] : undefined;
    }),
  );
  return lists.every((list) => list !== undefined) ? lists.flat() : undefined;
}
