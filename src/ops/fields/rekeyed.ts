import { isDeepStrictEqual } from 'node:util';
import { parseJson, valueAt, withValueAt } from '../model';
import type { Children } from './items';
import { keysIn, UNKNOWN_SHAPE, type Shape } from './shape';
import { covers } from './values';

/** What an item stands for, whatever its key. A volume is often mounted once for each of its files. */
const NAMING = ['name', 'subPath', 'subPathExpr'];

type Item = readonly [step: string, value: unknown];

/**
 * To the server, a port with another number is another item. This tells which of the `strays`, that
 * only the live list has, is one of the `missing` items under another key. It gives the step to that
 * item by the step to the stray, and none where there is a choice.
 */
export function rekeyedItems(
  strays: Children,
  missing: Children,
  list = UNKNOWN_SHAPE,
): Map<string, string> {
  const pairs = [...missing].flatMap((wanted) => {
    const candidates = [...strays].filter((stray) => isSameItem(stray, wanted, list));
    const [first] = candidates;
    if (!first) return [];
    const rivals = [...missing].filter((other) => isSameItem(first, other, list));
    const own = candidates[rivals.findIndex(([step]) => step === wanted[0])];
    return own && rivals.length === candidates.length ? [[own[0], wanted[0]] as const] : [];
  });
  return new Map(pairs);
}

/** By its name, or without one by all its other fields and all but one of its keys. */
function isSameItem([liveStep, live]: Item, [step, wanted]: Item, list: Shape): boolean {
  const keys = keysIn(step);
  const [liveNames, names] = [live, wanted].map((item) =>
    NAMING.filter((field) => !keys.includes(field)).map((field) => valueAt(item, [field]) ?? ''),
  );
  if (!isDeepStrictEqual(liveNames, names)) return false;
  if (names?.some(Boolean)) return true;
  const [was, is] = [liveStep, step].map((each) => parseJson(each.slice(2)));
  const changed = keys.filter((key) => valueAt(was, [key]) !== valueAt(is, [key]));
  const rest = keys.reduce((item, key) => withValueAt(item, [key], undefined), wanted);
  return changed.length === 1 && covers(live, rest, list.at(step));
}
