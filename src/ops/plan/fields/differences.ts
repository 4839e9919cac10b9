import { isDeepStrictEqual } from 'node:util';
import { isRecord, type KubeObject } from '../../model';
import { descend, fieldSetsOf, type FieldSet } from './owners';
import { isItemStep, stepsLike, type Steps } from './steps';

/** One field in two versions of an object. `undefined` is an absent field. */
export interface Difference {
  readonly steps: Steps;
  readonly from: unknown;
  readonly to: unknown;
}

type Members = ReadonlyMap<string, unknown>;

/** The server keeps taints as one value, but people and controllers each add their own. */
const TAINT_STEP = 'k:{"effect":"","key":""}';

/** What the server changes by itself, whoever writes. */
const SERVER_SET =
  /^f:metadata f:(uid|resourceVersion|generation|creationTimestamp|managedFields|deletionTimestamp|deletionGracePeriodSeconds|annotations f:(deployment\.kubernetes\.io\/.*|deprecated\.daemonset\.template\.generation))$/;

/**
 * The fields in which two versions differ, but for those that the server sets. The objects' own
 * managed fields say how each list is keyed, so no schema is fetched and custom resources work too.
 */
export function differences(from: KubeObject, to: KubeObject): Difference[] {
  return [...compare({ steps: [], from, to }, [...fieldSetsOf(from), ...fieldSetsOf(to)])];
}

export function isStatus({ steps }: Difference): boolean {
  return steps[0] === 'f:status';
}

function* compare(field: Difference, shapes: readonly FieldSet[]): Generator<Difference> {
  const { steps, from, to } = field;
  if (SERVER_SET.test(steps.join(' ')) || isDeepStrictEqual(from, to)) return;
  const members = membersOfBoth(field, shapes);
  if (!members) {
    yield field;
    return;
  }
  const [was, is] = members;
  for (const step of new Set([...was.keys(), ...is.keys()])) {
    const inner = shapes
      .map((shape) => descend(shape, step))
      .filter((shape) => shape !== undefined);
    yield* compare({ steps: [...steps, step], from: was.get(step), to: is.get(step) }, inner);
  }
}

/** Undefined if the two can only be compared whole. */
function membersOfBoth(
  { steps, from, to }: Difference,
  shapes: readonly FieldSet[],
): [Members, Members] | undefined {
  if (isItemStep(steps.at(-1)) && (from === undefined || to === undefined)) return undefined;
  const stepOf = itemStepsFor(steps, shapes);
  const [was, is] = [from, to].map((value) => membersOf(value, stepOf));
  if (!was || !is || was.size + is.size === 0) return undefined;
  if (from === undefined || to === undefined) return [was, is];
  if (Array.isArray(from) !== Array.isArray(to)) return undefined;
  // Order matters to init containers and variables, so a list that was reordered is one value.
  const shared = (own: Members, other: Members) =>
    [...own.keys()].filter((step) => other.has(step));
  return Array.isArray(from) && !isDeepStrictEqual(shared(was, is), shared(is, was))
    ? undefined
    : [was, is];
}

type StepOf = (item: unknown) => string;

function membersOf(value: unknown, stepOf: StepOf | undefined): Members | undefined {
  if (value === undefined) return new Map();
  if (isRecord(value))
    return new Map(Object.entries(value).map(([key, item]) => [`f:${key}`, item]));
  if (!Array.isArray(value) || !stepOf) return undefined;
  const items = new Map(value.map((item: unknown) => [stepOf(item), item]));
  return items.size === value.length ? items : undefined;
}

function itemStepsFor(steps: Steps, shapes: readonly FieldSet[]): StepOf | undefined {
  if (steps.join(' ') === 'f:spec f:taints') return stepsLike(TAINT_STEP);
  const example = shapes.flatMap((shape) => Object.keys(shape)).find((step) => /^[kv]:/.test(step));
  return example === undefined ? undefined : stepsLike(example);
}
