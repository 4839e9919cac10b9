import { isRecord, parseJson, stringifyJson, valueAt, type FieldPath } from '../model';
import { indexOfItem } from './items';

/**
 * The path to a field as managed fields spell it: `f:name` for the key of a map, `k:{"name":"web"}`
 * for the item of a keyed list, `v:"x"` for that of a set. Unlike an index, it names the same item
 * in every version of an object.
 */
export type Steps = readonly string[];

export function isItemStep(step: string | undefined): boolean {
  return step !== undefined && /^[kv]:/.test(step);
}

/** Go escapes `<`, `>` and `&` in JSON, so the server's spelling of a step may not be ours. */
export function normalStep(step: string): string {
  if (!isItemStep(step) || !step.includes('\\u')) return step;
  return step.slice(0, 2) + stringifyJson(parseJson(step.slice(2)));
}

/** The key or index that one step leads to. Undefined if a list has no such item. */
export function keyOf(container: unknown, step: string): string | number | undefined {
  if (!isItemStep(step)) return step.slice(2);
  return Array.isArray(container) ? indexOfItem(container, step) : undefined;
}

/** Whether `steps` lead to the field at `outer`, or into it. */
export function isWithin(steps: Steps, outer: Steps): boolean {
  return outer.every((step, depth) => normalStep(step) === normalStep(steps[depth] ?? ''));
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
  return steps.map(describe).join('').replace(/^\./, '');
}
