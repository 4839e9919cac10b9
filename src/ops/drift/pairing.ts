// Which object of one environment is which of another, though their names differ.
import { join } from 'node:path';
import { isChart } from '../helm';
import { folderOfSource, layersOf, parseValue, readTextFile } from '../manifest';
import {
  CONFIG_MAP,
  groupBy,
  groupKind,
  isAmong,
  NAMESPACE,
  sameKind,
  SECRET,
  textsAt,
  type KubeObject,
} from '../model';
import { referencesOf } from '../relations';

/** What a source adds to the names of its objects. */
interface Naming {
  /** Those of the outermost kustomization come first. */
  readonly prefixes?: readonly string[];
  readonly suffixes?: readonly string[];
  readonly release?: string;
  readonly chart?: string;
}

export interface EnvironmentSide {
  readonly environment: string;
  readonly namespace: string;
  readonly naming: Naming;
  readonly objects: readonly KubeObject[];
}

export interface Pair {
  /** What the two names have in common. */
  readonly name: string;
  readonly from?: KubeObject;
  readonly to?: KubeObject;
}

/** Stands for the release's name, where the two differ. */
export const ANY_RELEASE = '<release>';

/** Kustomize writes its hash with these characters alone. */
const GENERATOR_HASH = /-[24-9bcdfghkmt]{10}$/;

export async function namingOf(source: string, release: string): Promise<Naming> {
  if (isChart(source)) {
    const chart = parseValue(await readTextFile(join(source, 'Chart.yaml')));
    return { release, chart: textsAt(chart, 'name')[0]?.value };
  }
  const layers = await layersOf(folderOfSource(source));
  return {
    prefixes: layers.flatMap(({ namePrefix }) => namePrefix ?? []),
    suffixes: layers.flatMap(({ nameSuffix }) => nameSuffix ?? []),
  };
}

type Shortening = (name: string, object: KubeObject, side: EnvironmentSide) => string;

/** Each is tried on the result of those before it, for the objects that are still unpaired. */
const SHORTENINGS: readonly Shortening[] = [
  (name, object, { namespace }) =>
    sameKind(object, NAMESPACE) && name === namespace ? '<namespace>' : name,
  (name, object) =>
    isAmong(object, [CONFIG_MAP, SECRET]) ? name.replace(GENERATOR_HASH, '') : name,
  (name, _object, { naming }) => withoutAffixes(name, naming),
  (name, _object, { naming: { release } }) =>
    release ? replaceWord(name, release, ANY_RELEASE) : name,
  // Most charts add their own name, unless the release's name has it already.
  (name, _object, { naming: { chart } }) =>
    chart ? replaceWord(name, `${ANY_RELEASE}-${chart}`, ANY_RELEASE) : name,
  (name, _object, { environment, namespace }) =>
    withoutAffixes(name, {
      prefixes: [`${environment}-`, `${namespace}-`],
      suffixes: [`-${environment}`, `-${namespace}`],
    }),
];

function withoutAffixes(name: string, { prefixes = [], suffixes = [] }: Naming): string {
  let rest = name;
  for (const prefix of prefixes) if (rest.startsWith(prefix)) rest = rest.slice(prefix.length);
  for (const suffix of suffixes) if (rest.endsWith(suffix)) rest = rest.slice(0, -suffix.length);
  return rest || name;
}

function replaceWord(name: string, word: string, replacement: string): string {
  return `-${name}-`.replace(`-${word}-`, `-${replacement}-`).slice(1, -1);
}

/** Every object of both sides, once. */
export function pairObjects(one: EnvironmentSide, other: EnvironmentSide): Pair[] {
  const pairs: Pair[] = [];
  const taken = new Set<string>();
  let unpaired = [one, other].flatMap((side, index) =>
    inUseFirst(side.objects).map((object) => {
      const { name, namespace = side.namespace } = object.metadata;
      const place = `${groupKind(object)} ${namespace === side.namespace ? '' : namespace}`;
      return { side, isFrom: index === 0, object, place, name };
    }),
  );
  for (const shorten of SHORTENINGS) {
    const shortened = unpaired.map((each) => ({
      ...each,
      name: shorten(each.name, each.object, each.side),
    }));
    unpaired = [...groupBy(shortened, ({ place, name }) => `${place} ${name}`)].flatMap(
      ([key, alike]) => {
        const [from, to] = [true, false].map((is) => alike.find(({ isFrom }) => isFrom === is));
        if (!from || !to) return alike;
        const name = taken.has(key) ? from.object.metadata.name : from.name;
        taken.add(key);
        pairs.push({ name, from: from.object, to: to.object });
        return alike.filter((each) => each !== from && each !== to);
      },
    );
  }
  const single = unpaired.map(({ object, isFrom }): Pair => {
    const { name } = object.metadata;
    return isFrom ? { name, from: object } : { name, to: object };
  });
  return [...pairs, ...single];
}

/** A generator's earlier objects stay until they are pruned. The one in use counts, or else the newest. */
function inUseFirst(objects: readonly KubeObject[]): KubeObject[] {
  const used = new Set(objects.flatMap((each) => referencesOf(each)).map(({ to }) => to.name));
  return objects.toSorted(
    ({ metadata: a }, { metadata: b }) =>
      Number(used.has(b.name)) - Number(used.has(a.name)) ||
      (b.creationTimestamp ?? '').localeCompare(a.creationTimestamp ?? ''),
  );
}
