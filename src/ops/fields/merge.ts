import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../model';
import { fieldsOf, itemsOf, unionOf, type Children } from './items';
import { UNKNOWN_SHAPE, type Shape } from './shape';
import { describeSteps, type Steps } from './steps';
import { isSameValue } from './values';

interface Merged {
  /** Has my value wherever the two clash. */
  readonly value: unknown;
  /** The fields that both sides changed, each in its own way: `spec.containers[web].image`. */
  readonly clashes: readonly string[];
}

/** Makes the changes from `base` to `mine` in `theirs`. `undefined` is an absent field. */
export function mergeThreeWay(
  base: unknown,
  mine: unknown,
  theirs: unknown,
  shape = UNKNOWN_SHAPE,
): Merged {
  const clashes: string[] = [];
  return { value: merge(base, mine, theirs, [], shape, clashes), clashes };
}

function merge(
  base: unknown,
  mine: unknown,
  theirs: unknown,
  steps: Steps,
  shape: Shape,
  clashes: string[],
): unknown {
  if (isSameValue(mine, base, shape)) return theirs;
  if (isSameValue(theirs, base, shape) || isSameValue(theirs, mine, shape)) return mine;

  // The server leaves out an empty map, so one that is absent merges as one without keys.
  const sides = [base, mine, theirs];
  const present = sides.filter((side) => side !== undefined);
  const isMap = present.every(isRecord) && (present.length === 3 || !base || isFlat(base));
  const [was, my, their] = isMap ? sides.map(fieldsOf) : itemsOfAll(sides, shape);
  const order = was && my && their && (isMap ? unionOf(my, their) : mergedOrder(was, my, their));
  if (!order) {
    clashes.push(describeSteps(steps));
    return mine;
  }
  const merged = order.flatMap((step) => {
    const value = merge(
      was.get(step),
      my.get(step),
      their.get(step),
      [...steps, step],
      shape.at(step),
      clashes,
    );
    return value === undefined ? [] : [[step.slice(2), value] as const];
  });
  return isMap ? Object.fromEntries(merged) : merged.map(([, item]) => item);
}

/** A side that lost one item and gained another may have changed a key. Then only names can tell. */
function itemsOfAll(sides: readonly unknown[], { keys }: Shape): (Children | undefined)[] {
  const [base, ...edited] = sides.map((side) => itemsOf(side, keys));
  const hasMore = (a: Children, b: Children) => unionOf(a, b).length > b.size;
  const keepsKeys = (side?: Children) =>
    base && side && !(hasMore(base, side) && hasMore(side, base));
  return edited.every(keepsKeys) ? [base, ...edited] : sides.map((side) => itemsOf(side));
}

/** A map such as labels or a ConfigMap's data, whose keys stand alone. A named item's do not. */
function isFlat(map: unknown): boolean {
  return (
    isRecord(map) &&
    !('name' in map) &&
    Object.values(map).every((value) => typeof value === 'string')
  );
}

/** Order matters to init containers and variables, so there is none if both sides changed it. */
function mergedOrder(base: Children, mine: Children, theirs: Children): string[] | undefined {
  const keepsOrder = (side: Children) => {
    const kept = [...base.keys()].filter((step) => side.has(step));
    return isDeepStrictEqual([...side.keys()].slice(0, kept.length), kept);
  };
  if (keepsOrder(theirs)) return unionOf(mine, theirs);
  return keepsOrder(mine) ? unionOf(theirs, mine) : undefined;
}
