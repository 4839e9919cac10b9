import type { Row } from '../browse';
import type { HealthState } from '../health';
import { groupKind, qualifiedName, type Ref, type TypeRef } from '../model';
import type { RowsByKind } from './coverage';

export interface ListedObject {
  readonly type: TypeRef;
  readonly row: Row;
}

/** An object that its row does not clear. */
export interface Suspect extends ListedObject {
  /** Its symptoms, if it is at fault. */
  readonly affected: ListedObject[];
  /** Other rows and facts. When one of them is replaced, its verdict may have changed. */
  readonly related?: readonly unknown[];
}

export const is =
  (state: HealthState) =>
  ({ row }: ListedObject) =>
    row.health?.state === state;
export const hasFailed = is('failed');
export const isServingRow = (pod: ListedObject) => is('ready')(pod) && !pod.row.health?.final;

export const alone = ({ type, row }: ListedObject): Suspect => ({ type, row, affected: [] });

export const rowsOf = (kinds: RowsByKind, type: TypeRef): ReadonlyMap<string, Row> =>
  kinds.get(groupKind(type))?.rows ?? new Map<string, Row>();

/** Some aggregated APIs give their objects no UID. */
export function keyOfListed({ type, row: { metadata } }: ListedObject): string {
  return metadata.uid ?? `${groupKind(type)} ${qualifiedName(metadata)}`;
}

export function refOfListed(cluster: string, { type, row: { metadata } }: ListedObject): Ref {
  const { name, namespace } = metadata;
  const { apiVersion, kind } = type;
  return { cluster, apiVersion, kind, ...(namespace && { namespace }), name };
}
