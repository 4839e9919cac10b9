import { isDeepStrictEqual } from 'node:util';
import type { KubeObject } from '../model';
import { childrenByStep, unionOf, type Children } from './items';
import { shapeAt, shapeOf, type Shape } from './shape';
import { isItemStep, type Steps } from './steps';
import { covers, isSameValue } from './values';

/** One field in two versions of an object. `undefined` is an absent field. */
export interface Difference {
  readonly steps: Steps;
  readonly from: unknown;
  readonly to: unknown;
}

/** What the server changes by itself, whoever writes. */
const SERVER_SET =
  /^f:metadata f:(uid|resourceVersion|generation|creationTimestamp|managedFields|deletionTimestamp|deletionGracePeriodSeconds|annotations f:(deployment\.kubernetes\.io\/.*|deprecated\.daemonset\.template\.generation))$/;

/** The fields in which two versions differ, but for those that the server sets. */
export function differences(
  from: KubeObject,
  to: KubeObject,
  shape = shapeOf(from, to),
): Difference[] {
  return differencesAt({ steps: [], from, to }, shape);
}

export function differencesAt(field: Difference, shape: Shape): Difference[] {
  const found: Difference[] = [];
  compare(field, shape, found);
  return found;
}

/**
 * What writing `wanted` over `live` would change, judged without the server. It sees only the fields
 * that `wanted` sets, and so neither what an apply would remove nor what a webhook would rewrite.
 */
export function unmetFields(live: KubeObject, wanted: unknown, shape: Shape): Difference[] {
  return differencesAt({ steps: [], from: live, to: wanted }, shape).filter(
    ({ steps, from, to }) => !covers(from, to, shapeAt(shape, steps)),
  );
}

export function isStatus({ steps }: Difference): boolean {
  return steps[0] === 'f:status';
}

/** A status is a controller's report, unless it is all that changed, or is written with the other fields. */
export function isStatusWritten(from?: KubeObject | null, to?: KubeObject | null): boolean {
  if (!from || !to || isDeepStrictEqual(from.status, to.status)) return false;
  const isPlain = to.metadata.managedFields?.some(
    ({ subresource, fieldsV1 }) => !subresource && fieldsV1?.['f:status'],
  );
  return isPlain === true || differences(from, to).every(isStatus);
}

function compare(field: Difference, shape: Shape, found: Difference[]): void {
  const { steps, from, to } = field;
  const isServerSet = steps[0] === 'f:metadata' && SERVER_SET.test(steps.join(' '));
  if (isServerSet || isSameValue(from, to, shape)) return;
  const members = membersOfBoth(field, shape);
  if (!members) {
    found.push(field);
    return;
  }
  const [was, is] = members;
  for (const step of unionOf(was, is)) {
    const member = { steps: [...steps, step], from: was.get(step), to: is.get(step) };
    if (member.from !== member.to) compare(member, shape.at(step), found);
  }
}

/** Undefined if the two can only be compared whole. */
function membersOfBoth(
  { steps, from, to }: Difference,
  shape: Shape,
): [Children, Children] | undefined {
  if (isItemStep(steps.at(-1)) && (from === undefined || to === undefined)) return undefined;
  const [was, is] = [from, to].map((value) => childrenByStep(value, shape));
  if (!was || !is || was.size + is.size === 0) return undefined;
  if (from === undefined || to === undefined) return [was, is];
  if (Array.isArray(from) !== Array.isArray(to)) return undefined;
  // Order matters to init containers and variables, so a list that was reordered is one value.
  const shared = (own: Children, other: Children) =>
    [...own.keys()].filter((step) => other.has(step));
  return Array.isArray(from) && !isDeepStrictEqual(shared(was, is), shared(is, was))
    ? undefined
    : [was, is];
}
