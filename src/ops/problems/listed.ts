import type { Row } from '../browse';
import type { HealthState } from '../health';
import { groupKind, qualifiedName, type Ref, type TypeRef } from '../model';
import type { RowsByKind } from './coverage';

export interface Listed {
  readonly type: TypeRef;
  readonly row: Row;
}

/** An object that its row does not clear. */
export interface Suspect extends Listed {
  /** Its symptoms, if it is at fault. */
  readonly affected: Listed[];
  /** Other rows and facts. When one of them is replaced, its verdict may have changed. */
  readonly related?: readonly unknown[];
}

export const is =
  (state: HealthState) =>
  ({ row }: Listed) =>
    row.health?.state === state;
export const hasFailed = is('failed');
export const isServing = (pod: Listed) => is('ready')(pod) && !pod.row.health?.final;

export const alone = (listed: Listed): Suspect => ({ ...listed, affected: [] });

export const rowsOf = (kinds: RowsByKind, type: TypeRef): ReadonlyMap<string, Row> =>
  kinds.get(groupKind(type))?.rows ?? new Map<string, Row>();

/** Some aggregated APIs give their objects no UID. */
export function keyOfListed({ type, row: { metadata } }: Listed): string {
  return metadata.uid ?? `${groupKind(type)} ${qualifiedName(metadata)}`;
}

export function refOfListed(cluster: string, { type, row: { metadata } }: Listed): Ref {
  const { name, namespace } = metadata;
  const { apiVersion, kind } = type;
  return { cluster, apiVersion, kind, ...(namespace && { namespace }), name };
}
