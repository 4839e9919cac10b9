import { isRecord, parseJson, valueAt, type FieldPath, type KubeObject } from '../model';
import { descend, isLeaf, type FieldSet } from './field-set';
import { itemsOf, type ListShape } from './items';
import { isItemStep, type Steps } from './steps';

/** What is known of how the server treats a value. Managed fields tell some of it, a schema all. */
export interface Shape extends ListShape {
  readonly isQuantity?: boolean;
  /** The server stores `false`, `0`, `""` or `[]` here as nothing. */
  readonly isOmittedIfEmpty?: boolean;
  /** The shape of the field or item that one step leads to. */
  at(step: string): Shape;
}

export const UNKNOWN_SHAPE: Shape = { at: () => UNKNOWN_SHAPE };

/** The server keeps taints as one value, but people and controllers each add their own. */
const TAINTS: FieldSet = { 'f:spec': { 'f:taints': { 'k:{"effect":"","key":""}': {} } } };

/** What the managed fields of some versions of an object tell. That takes no request. */
export function shapeOf(...versions: readonly KubeObject[]): Shape {
  const entries = versions.flatMap(({ metadata }) => metadata.managedFields ?? []);
  return shapeOfSets([TAINTS, ...entries.map(({ fieldsV1 = {} }) => fieldsV1)]);
}

function shapeOfSets(sets: readonly FieldSet[]): Shape {
  let item: string | undefined;
  for (const set of sets) item ??= Object.keys(set).find(isItemStep);
  return {
    keys: item === undefined ? undefined : keysIn(item),
    isAtomic: item === undefined && sets.some(isLeaf),
    at: (step) =>
      shapeOfSets(sets.map((set) => descend(set, step)).filter((set) => set !== undefined)),
  };
}

export function shapeAt(root: Shape, steps: Steps): Shape {
  return steps.reduce((shape, step) => shape.at(step), root);
}

/** The steps that go along a path. An item that nothing identifies is named by its index. */
export function stepsAlong(root: unknown, [key, ...rest]: FieldPath, shape = UNKNOWN_SHAPE): Steps {
  if (key === undefined) return [];
  const step = [...(itemsOf(root, shape.keys)?.keys() ?? [])][Number(key)] ?? `f:${key}`;
  return [step, ...stepsAlong(valueAt(root, [key]), rest, shape.at(step))];
}

/** The keys of the list that `step` leads into. */
export function keysIn(step: string): string[] {
  const item = parseJson(step.slice(2));
  return step.startsWith('k:') && isRecord(item) ? Object.keys(item) : [];
}
