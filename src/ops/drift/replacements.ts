import {
  covers,
  differencesAt,
  isItemStep,
  isWithin,
  itemsOf,
  keyOf,
  keysIn,
  shapeAt,
  valueIn,
  type Difference,
  type Shape,
  type Steps,
} from '../fields';
import { groupBy, isRecord, valueAt, withValueAt, type KubeObject } from '../model';
import { displacedFields } from '../plan';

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
  const replacements = [...rekeyedItems(found, versions), ...alternatives(found, versions)];
  const isReplaced = ({ steps }: Difference) =>
    replacements.some((each) => isWithin(steps, each.steps) || isWithin(steps, each.inManifest));
  return [
    ...replacements.flatMap(({ deviations }) => deviations),
    ...found
      .filter((each) => !isReplaced(each))
      .map((each) => ({ ...each, inManifest: each.steps })),
  ];
}

function alternatives(found: readonly Difference[], { live, written }: Versions): Replacement[] {
  return displacedFields(written, live).flatMap(({ steps, by }) => {
    const isField = !isItemStep(steps.at(-1)) && !isWithin(by, steps);
    if (!isField || !found.some((each) => isWithin(each.steps, by))) return [];
    // It only goes with another value of that field, which is the difference.
    if (valueIn(live, by) !== undefined) return { steps, inManifest: steps, deviations: [] };
    const deviation = { steps, inManifest: by, from: valueIn(live, steps), to: undefined };
    return { steps, inManifest: by, deviations: [deviation] };
  });
}

function rekeyedItems(found: readonly Difference[], versions: Versions): Replacement[] {
  const missing = found.filter(
    ({ steps, from, to }) => from === undefined && isItemStep(steps.at(-1)) && isRecord(to),
  );
  const byList = groupBy(missing, ({ steps }) => steps.slice(0, -1).join('\n'));
  return [...byList.values()].flatMap((items) => rekeyedInList(items, versions));
}

/** An item's former self has its name, or else its place and all its other fields. */
function rekeyedInList(
  missing: readonly [Difference, ...Difference[]],
  { live, written, shape }: Versions,
): Replacement[] {
  const list = missing[0].steps.slice(0, -1);
  const keys = keysIn(missing[0].steps.at(-1) ?? '');
  const writtenItems = valueIn(written, list);
  const liveItems = [...(itemsOf(valueIn(live, list), keys) ?? [])];
  const strays = new Set(liveItems.filter(([step]) => keyOf(writtenItems, step) === undefined));
  const nameOf = (item: unknown) => valueAt(item, ['name']);
  const straysByName = groupBy(strays, ([, item]) => nameOf(item));
  const missingByName = groupBy(missing, ({ to }) => nameOf(to));

  return missing.flatMap(({ steps: inManifest, to }) => {
    const itemShape = shapeAt(shape, inManifest);
    const index = Number(keyOf(writtenItems, inManifest.at(-1) ?? ''));
    const rest = keys.reduce(
      (item, key) => withValueAt(item, [key], undefined),
      valueAt(writtenItems, [index]),
    );
    const sameNamed = straysByName.get(nameOf(to));
    const isNamed = sameNamed?.length === 1 && missingByName.get(nameOf(to))?.length === 1;
    const former = isNamed ? sameNamed[0] : liveItems[index];
    if (!former || !(isNamed || covers(former[1], rest, itemShape)) || !strays.delete(former))
      return [];
    const steps = [...list, former[0]];
    const deviations = differencesAt({ steps: [], from: former[1], to }, itemShape)
      .filter((inner) => !covers(inner.from, inner.to, shapeAt(itemShape, inner.steps)))
      .map((inner) => ({
        ...inner,
        steps: [...steps, ...inner.steps],
        inManifest: [...inManifest, ...inner.steps],
      }));
    return { steps, inManifest, deviations };
  });
}
