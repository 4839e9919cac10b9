import { isDeepStrictEqual } from 'node:util';
import { isRecord, parseJson, stringifyJson, valueAt, type FieldPath } from '../../model';

/**
 * The way to a field as managed fields spell it: `f:name` for the key of a map, `k:{"name":"web"}`
 * for the item of a keyed list, `v:"x"` for that of a set. Unlike an index, it names the same item
 * in every version of an object.
 */
export type Steps = readonly string[];

export function isItemStep(step: string | undefined): boolean {
  return step !== undefined && !step.startsWith('f:');
}

/** Go escapes `<`, `>` and `&` in JSON, so the server's spelling of a step may not be ours. */
export function normalStep(step: string): string {
  if (!isItemStep(step) || !step.includes('\\u')) return step;
  return step.slice(0, 2) + stringifyJson(parseJson(step.slice(2)));
}

/** The key or index that one step leads to. Undefined if a list has no such item. */
export function keyOf(container: unknown, step: string): string | number | undefined {
  if (!isItemStep(step)) return step.slice(2);
  if (!Array.isArray(container)) return undefined;
  const wanted = parseJson(step.slice(2));
  const matches = (item: unknown) =>
    step.startsWith('k:') && isRecord(wanted)
      ? Object.entries(wanted).every(([key, value]) => listKey(item, key) === value)
      : isDeepStrictEqual(item, wanted);
  const index = container.findIndex(matches);
  return index < 0 ? undefined : index;
}

/** One key of a list's item. A manifest may leave a port's protocol to its default. */
function listKey(item: unknown, key: string): unknown {
  return valueAt(item, [key]) ?? (key === 'protocol' ? 'TCP' : undefined);
}

/** Names the items of the list that `example` is a step into. */
export function stepsLike(example: string): (item: unknown) => string {
  if (example.startsWith('v:')) return (item) => `v:${stringifyJson(item)}`;
  const keys = Object.keys(parseJson(example.slice(2)) as object);
  return (item) =>
    `k:${stringifyJson(Object.fromEntries(keys.map((key) => [key, listKey(item, key)])))}`;
}

/** The path of the longest start of `steps` that `root` has. */
export function pathIn(root: unknown, steps: Steps): FieldPath {
  const path: (string | number)[] = [];
  let value = root;
  for (const step of steps) {
    const key = keyOf(value, step);
    value = key === undefined ? undefined : valueAt(value, [key]);
    if (key === undefined || value === undefined) break;
    path.push(key);
  }
  return path;
}

export function valueIn(root: unknown, steps: Steps): unknown {
  const path = pathIn(root, steps);
  return path.length === steps.length ? valueAt(root, path) : undefined;
}

/** `spec.containers[web].image` */
export function describeSteps(steps: Steps): string {
  const describe = (step: string) => {
    if (!isItemStep(step)) return `.${step.slice(2)}`;
    const item = parseJson(step.slice(2));
    return `[${(isRecord(item) ? Object.values(item) : [item]).map(String).join('/')}]`;
  };
  return steps.map(describe).join('').slice(1);
}
