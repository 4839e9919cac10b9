import type { FilterAndOrder, Narrowing } from '../../../webview/table/protocol';
import {
  CRD,
  CRON_JOB,
  isAmong,
  JOB,
  listSome,
  NAMESPACE,
  NODE,
  pluralTitle,
  POD,
  POD_SELECTING_KINDS,
  sameKind,
  type Named,
  type Resource,
  type TypeRef,
} from '../../ops';
import type { PanelRequest } from '../panels/panel';

export interface TableRequest extends PanelRequest, Narrowing, FilterAndOrder {
  readonly type: TypeRef;
  /** `Pods` */
  readonly plural: string;
  readonly isClusterScoped?: boolean;
  /** None stands for all. A cluster-scoped kind keeps them for the next kind. */
  readonly namespaces: readonly string[];
  /** Only the pods or Jobs of this object, in whichever namespaces they are. */
  readonly owner?: Named;
}

export const clustersOf = ({ cluster, clusters }: PanelRequest) => clusters ?? [cluster];

/** `keys` must not be empty. */
export function onClusters(keys: readonly string[]): Pick<PanelRequest, 'cluster' | 'clusters'> {
  const clusters = [...new Set(keys)];
  return { cluster: clusters[0] ?? '', clusters: clusters.length > 1 ? clusters : undefined };
}

export function ofKind(
  resource: Resource,
): Pick<TableRequest, 'type' | 'plural' | 'isClusterScoped'> {
  const { apiVersion, kind, namespaced } = resource;
  return {
    type: { apiVersion, kind },
    plural: pluralTitle(resource),
    isClusterScoped: !namespaced,
  };
}

/** `Pods`, `Pods of web` or `Pods on node-a` */
export function titleOf({ plural, owner }: TableRequest): string {
  return owner ? `${plural} ${sameKind(owner, NODE) ? 'on' : 'of'} ${owner.name}` : plural;
}

export function describeTable(request: TableRequest): string {
  const { owner, namespaces, isClusterScoped } = request;
  const places = owner ? [owner.namespace ?? []].flat() : isClusterScoped ? [] : namespaces;
  return places.length > 0 ? `${titleOf(request)} in ${listSome(places, 2)}` : titleOf(request);
}

/** Where Enter leads from an object's row. Undefined if there is nothing below it. */
export function tableBelow(
  { namespaces }: TableRequest,
  cluster: string,
  object: Named,
  kinds: readonly Resource[],
): TableRequest | undefined {
  const tableOf = (isWanted: (each: Resource) => boolean, rest?: Partial<TableRequest>) => {
    const resource = kinds.find(isWanted);
    return resource && { cluster, namespaces, ...ofKind(resource), ...rest };
  };
  const is = (type: TypeRef) => (each: Resource) => sameKind(each, type);
  if (sameKind(object, NAMESPACE)) return tableOf(is(POD), { namespaces: [object.name] });
  if (sameKind(object, CRD))
    return tableOf(({ plural, group }) => `${plural}.${group}` === object.name);
  if (sameKind(object, CRON_JOB)) return tableOf(is(JOB), { owner: object });
  return isAmong(object, [NODE, ...POD_SELECTING_KINDS])
    ? tableOf(is(POD), { owner: object })
    : undefined;
}
