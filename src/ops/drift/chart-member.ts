// Whether a live object is what a chart wants. One dry run of helm tells that for any later version of it.
import {
  differences,
  isStatus,
  isWithin,
  shapeAt,
  unmetFields,
  valueIn,
  type Difference,
  type Shape,
  type Steps,
} from '../fields';
import { isBuiltIn, isRecord, isSecret, withoutNulls, type KubeObject } from '../model';
import { withEncodedData } from '../plan';
import { bundledShape } from '../schema';

export interface Wanted {
  /** As the chart gives it. */
  readonly rendered: KubeObject;
  /** As it was at the dry run, and as the server would have left it. */
  readonly before?: KubeObject | null;
  readonly after?: KubeObject | null;
  /** As the release has it, if `rendered` differs from that only by the time or by chance. */
  readonly stored?: KubeObject;
}

const asSent = (object: KubeObject) =>
  withoutNulls(isSecret(object) ? withEncodedData(object) : object);

const touching =
  (fields: readonly Difference[]) =>
  ({ steps }: Difference) =>
    fields.some((each) => isWithin(steps, each.steps) || isWithin(each.steps, steps));

export function differsFromChart(live: KubeObject, wanted: Wanted): boolean {
  const { before, after } = wanted;
  const [rendered, stored] = [asSent(wanted.rendered), wanted.stored && asSent(wanted.stored)];
  const shape = bundledShape(after ?? live);
  const isVolatile = touching(stored ? differences(stored, rendered, shape) : []);
  const isPlanned = touching(before && after ? differences(before, after, shape) : []);
  const byServer = (after ? differences(live, after, shape) : []).filter(
    (each) => isPlanned(each) || isSetIn(rendered, each.steps, shape),
  );
  // Helm 3 compares a custom resource with the last revision's, and never with the live one.
  const byChart = after && isBuiltIn(live) ? [] : unmetFields(live, rendered, shape);
  return [
    ...[...byServer, ...byChart].filter((each) => !isVolatile(each)),
    ...(stored ? unmetFields(live, stored, shape).filter(isVolatile) : []),
  ].some((each) => !isStatus(each));
}

/** A map that is one value, as a selector is, is also changed by a key that was added to it. */
function isSetIn(rendered: KubeObject, steps: Steps, shape: Shape): boolean {
  if (valueIn(rendered, steps) !== undefined) return true;
  const holder = valueIn(rendered, steps.slice(0, -1));
  const isFilled = isRecord(holder) && Object.keys(holder).length > 0;
  return isFilled && shapeAt(shape, steps.slice(0, -1)).isAtomic === true;
}
