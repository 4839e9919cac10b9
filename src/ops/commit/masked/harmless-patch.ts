// Follows a JSON patch step by step, since each operation may shift the indexes of the next.
import { parsePointer } from '../../fields';
import { isRecord, valueAt, withValueAt, type FieldPath } from '../../model';
import { leavesAt } from './fields';

const GUARDED = Symbol('guarded');
/** The server also takes `-1` and `01`, which are not followed. */
const INDEX = /^(0|[1-9]\d*)$/;

/** Whether each operation can be followed, and none reads or changes a guarded field. */
export function staysClearOf(
  guarded: readonly FieldPath[],
  object: unknown,
  operations: readonly unknown[],
): boolean {
  const marked = guarded
    .toSorted((a, b) => b.length - a.length)
    .reduce((result, path) => withValueAt(result, path, GUARDED), object);
  return patched(marked, operations) !== undefined;
}

/** Undefined if an operation cannot be followed. */
export function patched(object: unknown, operations: readonly unknown[]): unknown {
  return operations.reduce((result, each) => result && afterOperation(result, each), object);
}

function afterOperation(root: unknown, operation: unknown): unknown {
  if (!isRecord(operation)) return undefined;
  const { op, value } = operation;
  const [path, from] = [keysOf(operation.path), keysOf(operation.from)];
  if (op === 'add') return edited(root, path, 'add', value);
  if (op === 'replace' || op === 'remove') return edited(root, path, op, value);
  if (op === 'test') return edited(root, path, 'remove') && root;
  if (op !== 'copy' && op !== 'move') return undefined;
  const without = edited(root, from, 'remove');
  const taken = valueAt(root, from);
  // A few copies of a map or a list can multiply the size of the object.
  if (!without || (op === 'copy' && typeof taken === 'object')) return undefined;
  return edited(op === 'move' ? without : root, path, 'add', taken);
}

function keysOf(pointer: unknown): readonly string[] {
  return typeof pointer === 'string' && pointer.startsWith('/') ? parsePointer(pointer) : [];
}

function edited(
  outer: unknown,
  [key, ...rest]: readonly string[],
  op: 'add' | 'replace' | 'remove',
  value?: unknown,
): unknown {
  if (key === undefined || !(Array.isArray(outer) || isRecord(outer))) return undefined;
  const isLast = rest.length === 0;
  if (Array.isArray(outer)) {
    const at = key === '-' ? outer.length : INDEX.test(key) ? Number(key) : Infinity;
    if (isLast && op === 'add')
      return at > outer.length ? undefined : outer.toSpliced(at, 0, value);
    if (at >= outer.length) return undefined;
  }
  const old = Object.hasOwn(outer, key) ? (outer as Record<string, unknown>)[key] : undefined;
  if (isLast && leavesAt(old).some((leaf) => leaf.value === GUARDED)) return undefined;
  const inner = isLast ? value : edited(old, rest, op, value);
  if (!isLast && inner === undefined) return undefined;
  const isRemoved = isLast && op === 'remove';
  if (Array.isArray(outer)) return outer.toSpliced(Number(key), 1, ...(isRemoved ? [] : [inner]));
  const entries = Object.entries({ ...outer, [key]: inner });
  return Object.fromEntries(entries.filter(([each]) => !isRemoved || each !== key));
}
