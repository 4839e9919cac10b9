import { isDeepStrictEqual } from 'node:util';
import { isRecord, valueAt } from '../../model';

interface Merged {
  /** Has my value wherever the two clash. */
  readonly value: unknown;
  /** The fields that both sides changed, each in its own way: `spec.containers[web].image`. */
  readonly clashes: readonly string[];
}

/** Makes the changes from `base` to `mine` in `theirs`. `undefined` is an absent field. */
export function mergeThreeWay(base: unknown, mine: unknown, theirs: unknown): Merged {
  const clashes: string[] = [];
  return { value: merge(base, mine, theirs, '', clashes), clashes };
}

function merge(
  base: unknown,
  mine: unknown,
  theirs: unknown,
  path: string,
  clashes: string[],
): unknown {
  if (isDeepStrictEqual(mine, base)) return theirs;
  if (isDeepStrictEqual(theirs, base) || isDeepStrictEqual(theirs, mine)) return mine;

  // The server leaves out an empty map, so one that is absent merges as one without keys.
  const maps = [base, mine, theirs].filter((side) => side !== undefined);
  if (maps.every(isRecord) && (maps.length === 3 || base === undefined || isFlat(base))) {
    const keys = new Set([mine, theirs].flatMap((side) => Object.keys(side ?? {})));
    const entries = [...keys].map((key) => {
      const [was, my, their] = [base, mine, theirs].map((side) => valueAt(side, [key]));
      return [key, merge(was, my, their, path ? `${path}.${key}` : key, clashes)] as const;
    });
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  const [was, my, their] = [base, mine, theirs].map(byName);
  const names = was && my && their && mergedOrder(was, my, their);
  if (names) {
    return names
      .map((name) =>
        merge(was.get(name), my.get(name), their.get(name), `${path}[${name}]`, clashes),
      )
      .filter((item) => item !== undefined);
  }
  clashes.push(path);
  return mine;
}

/** A map such as labels or a ConfigMap's data, whose keys stand alone. A named item's do not. */
function isFlat(map: unknown): boolean {
  return (
    isRecord(map) &&
    !('name' in map) &&
    Object.values(map).every((value) => typeof value === 'string')
  );
}

type Named = ReadonlyMap<string, unknown>;

/** Containers, variables, volumes and most other lists are keyed by `name`. Any other is one value. */
function byName(list: unknown): Named | undefined {
  if (!Array.isArray(list)) return undefined;
  const items = new Map<string, unknown>();
  for (const item of list as unknown[]) {
    if (!isRecord(item) || typeof item.name !== 'string' || items.has(item.name)) return undefined;
    items.set(item.name, item);
  }
  return items;
}

/** Order matters to init containers and variables, so there is none if both sides changed it. */
function mergedOrder(base: Named, mine: Named, theirs: Named): string[] | undefined {
  const keepsOrder = (side: Named) => {
    const kept = [...base.keys()].filter((name) => side.has(name));
    return isDeepStrictEqual([...side.keys()].slice(0, kept.length), kept);
  };
  if (keepsOrder(theirs)) return [...new Set([...mine.keys(), ...theirs.keys()])];
  return keepsOrder(mine) ? [...new Set([...theirs.keys(), ...mine.keys()])] : undefined;
}
