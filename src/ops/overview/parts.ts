import { describeRef, qualifiedName, type Ref } from '../model';
import type { Block, Text, Value } from '../reports';

const MOST_ROWS = 200;

/** No block for no items. */
export function tableOf<T>(
  columns: readonly string[],
  items: readonly T[],
  rowOf: (item: T) => Value[],
): Block[] {
  if (items.length === 0) return [];
  const rows = items.slice(0, MOST_ROWS).map(rowOf);
  return [{ type: 'table', columns, rows, more: items.length - rows.length }];
}

/** The page of one namespace does not repeat its name. */
export function linkTo(ref: Ref, namespace?: string): Text {
  return { text: namespace ? ref.name : qualifiedName(ref), ref, hover: describeRef(ref) };
}
