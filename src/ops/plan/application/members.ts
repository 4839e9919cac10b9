import pLimit from 'p-limit';
import { listObjects, type Cluster, type Selection } from '../../cluster';
import { MOST_IN_FLIGHT } from '../../connection';
import { isApplyBy, partAt } from '../../fields';
import {
  applicationOf,
  FIELD_MANAGER,
  groupKind,
  groupOf,
  hasCode,
  NAMESPACE,
  PART_OF_LABEL,
  type ApplySet,
  type KubeObject,
} from '../../model';
import { reasonInMarks } from '../pruning';
import { applySetId, recordedScopes, uniteScopes, type SetScope } from './parent';

export function membersAmong(set: ApplySet, objects: readonly KubeObject[]): KubeObject[] {
  const id = applySetId(set);
  return objects.filter((object) => {
    const named = applicationOf(object);
    return (
      named?.application === set.application &&
      named.environment === set.environment &&
      object.metadata.labels?.[PART_OF_LABEL] === id
    );
  });
}

const SET_LABEL_STEPS = ['f:metadata', 'f:labels', `f:${PART_OF_LABEL}`];

/** Why an object must not be pruned from a set. It completes "It is kept, because …". */
export function reasonToKeepIn(set: ApplySet, object: KubeObject): string | undefined {
  if (membersAmong(set, [object]).length === 0) return 'it is no longer part of the application';
  const isOurs = object.metadata.managedFields?.some(
    (entry) => isApplyBy(FIELD_MANAGER, entry) && partAt(entry.fieldsV1 ?? {}, SET_LABEL_STEPS),
  );
  return isOurs ? reasonInMarks(object, [FIELD_MANAGER]) : 'Kube Ops did not apply it';
}

/** One list in which members may be. */
export interface MemberSearch extends Selection {
  /** No member is known to be there, so it is no news if the user may not look. */
  readonly isLongShot: boolean;
}

/** Where to look for a set's members, and the kinds whose API does not answer. */
export async function memberSearches(
  { discovery }: Cluster,
  set: ApplySet,
  parent: KubeObject | null,
  ofSource: SetScope,
  signal: AbortSignal,
): Promise<{ searches: MemberSearch[]; silent: string[] }> {
  const { current, ever } = recordedScopes(parent);
  const likely = uniteScopes(current, ofSource, { kinds: [], namespaces: [set.namespace] });
  // The parent's own namespace is applied before there is a parent to record it.
  const all = uniteScopes(likely, ever, { kinds: [groupKind(NAMESPACE)], namespaces: [] });
  const served = async () =>
    new Map((await discovery.resources(signal)).map((each) => [groupKind(each), each]));
  let resources = await served();
  if (all.kinds.some((kind) => !resources.has(kind))) {
    await discovery.refresh(signal);
    resources = await served();
  }
  const labelSelector = `${PART_OF_LABEL}=${applySetId(set)}`;
  const searches = all.kinds.flatMap((kind) => {
    const resource = resources.get(kind);
    if (!resource?.verbs.includes('list')) return [];
    return (resource.namespaced ? all.namespaces : [undefined]).map((namespace) => ({
      type: { apiVersion: resource.apiVersion, kind: resource.kind },
      namespace,
      labelSelector,
      isLongShot:
        !likely.kinds.includes(kind) || !likely.namespaces.includes(namespace ?? set.namespace),
    }));
  });
  const silentGroups = discovery.unavailable.map((apiVersion) => groupOf({ apiVersion }));
  const silent = likely.kinds.filter(
    (kind) => !resources.has(kind) && silentGroups.includes(kind.replace(/^[^.]*\.?/, '')),
  );
  return { searches, silent };
}

interface Members {
  readonly members: readonly KubeObject[];
  /** Where there may be more, as they could not be listed. */
  readonly unread: SetScope;
}

export async function listMembers(
  cluster: Cluster,
  set: ApplySet,
  parent: KubeObject | null,
  ofSource: SetScope,
  signal: AbortSignal,
): Promise<Members> {
  const { searches, silent } = await memberSearches(cluster, set, parent, ofSource, signal);
  const refused: MemberSearch[] = [];
  const lists = await pLimit(MOST_IN_FLIGHT).map(searches, (search) =>
    listObjects(cluster, search, signal).catch((error: unknown) => {
      if (!hasCode(error, 'Forbidden', 'NotFound')) throw error;
      if (error.code === 'Forbidden' && !search.isLongShot) refused.push(search);
      return [];
    }),
  );
  return {
    members: membersAmong(set, lists.flat()),
    unread: uniteScopes({
      kinds: [...silent, ...refused.map(({ type }) => groupKind(type))],
      namespaces: refused.flatMap(({ namespace }) => namespace ?? []),
    }),
  };
}
