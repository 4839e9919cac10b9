import {
  covers,
  differencesAt,
  isItemStep,
  isWithin,
  itemsOf,
  keyOf,
  keysIn,
  rekeyedItems,
  shapeAt,
  valueIn,
  type Difference,
  type Shape,
  type Steps,
} from '../fields';
import { groupBy, isRecord, type KubeObject } from '../model';
import { displacedFields, type Displaced } from '../plan';

/** A difference whose live field may be another than the manifest's. */
interface Deviation extends Difference {
  readonly inManifest: Steps;
}

/** What stands on the cluster in the place of a field of the manifest. */
interface Replacement {
  readonly steps: Steps;
  readonly inManifest: Steps;
  readonly deviations: readonly Deviation[];
}

interface Versions {
  readonly live: KubeObject;
  readonly written: KubeObject;
  readonly shape: Shape;
}

/** Someone who changes a port's number, or `value` to `valueFrom`, has made one change and not two. */
export function pairReplacements(found: readonly Difference[], versions: Versions): Deviation[] {
  const displaced = displacedFields(versions.written, versions.live);
  const replacements = [
    ...rekeyed(found, displaced, versions),
    ...alternatives(found, displaced, versions),
  ];
  const isReplaced = ({ steps }: Difference) =>
    replacements.some((each) => isWithin(steps, each.steps) || isWithin(steps, each.inManifest));
  return [
    ...replacements.flatMap(({ deviations }) => deviations),
    ...found
      .filter((each) => !isReplaced(each))
      .map((each) => ({ ...each, inManifest: each.steps })),
  ];
}

function alternatives(
  found: readonly Difference[],
  displaced: readonly Displaced[],
  { live }: Versions,
): Replacement[] {
  return displaced.flatMap(({ steps, by }) => {
    const isField = !isItemStep(steps.at(-1)) && !isWithin(by, steps);
    if (!isField || !found.some((each) => isWithin(each.steps, by))) return [];
    // It only goes with another value of that field, which is the difference.
    if (valueIn(live, by) !== undefined) return { steps, inManifest: steps, deviations: [] };
    const deviation = { steps, inManifest: by, from: valueIn(live, steps), to: undefined };
    return { steps, inManifest: by, deviations: [deviation] };
  });
}

function rekeyed(
  found: readonly Difference[],
  displaced: readonly Displaced[],
  versions: Versions,
): Replacement[] {
  const missing = found.filter(
    ({ steps, from, to }) => from === undefined && isItemStep(steps.at(-1)) && isRecord(to),
  );
  const byList = groupBy(missing, ({ steps }) => steps.slice(0, -1).join('\n'));
  return [...byList.values()].flatMap((items) => rekeyedInList(items, displaced, versions));
}

function rekeyedInList(
  missing: readonly [Difference, ...Difference[]],
  displaced: readonly Displaced[],
  { live, written, shape }: Versions,
): Replacement[] {
  const list = missing[0].steps.slice(0, -1);
  const stepOf = ({ steps }: { steps: Steps }) => steps.at(-1) ?? '';
  const keys = keysIn(stepOf(missing[0]));
  const [liveItems, writtenItems] = [valueIn(live, list), valueIn(written, list)];
  const strays = new Map(
    [...(itemsOf(liveItems, keys) ?? [])].filter(
      ([step]) => keyOf(writtenItems, step) === undefined,
    ),
  );
  const wanted = new Map(missing.map((each) => [stepOf(each), valueIn(written, each.steps)]));
  // Two variables often have one value, so an item has a new name only if it has kept its place.
  const alike = [...rekeyedItems(strays, wanted, shapeAt(shape, list))].filter(
    ([stray, step]) =>
      !keys.includes('name') || keyOf(liveItems, stray) === keyOf(writtenItems, step),
  );
  const ousted = displaced
    .filter(({ steps }) => steps.length === list.length + 1 && isWithin(steps, list))
    .map((each) => [stepOf(each), each.by.at(-1)] as const);

  return missing.flatMap(({ steps: inManifest, to }) => {
    const [stray = ''] =
      [...alike, ...ousted].find(
        ([each, step]) => step === inManifest.at(-1) && strays.has(each),
      ) ?? [];
    const from = strays.get(stray);
    if (!strays.delete(stray)) return [];
    const [steps, itemShape] = [[...list, stray], shapeAt(shape, inManifest)];
    // What the server fills in, such as a target port or a node port, only follows from the key.
    const isAskedFor = ({ steps: inner }: Difference) =>
      keys.includes(inner[0]?.slice(2) ?? '') ||
      valueIn(written, [...inManifest, ...inner]) !== undefined;
    const deviations = differencesAt({ steps: [], from, to }, itemShape)
      .filter(isAskedFor)
      .filter((inner) => !covers(inner.from, inner.to, shapeAt(itemShape, inner.steps)))
      .map((inner) => ({
        ...inner,
        steps: [...steps, ...inner.steps],
        inManifest: [...inManifest, ...inner.steps],
      }));
    return { steps, inManifest, deviations };
  });
}
