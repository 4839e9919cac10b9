import { isRecord } from '../model';
import { childrenByStep, unionOf, type Children } from './items';
import type { Shape } from './shape';

/** `base` with all that `top` sets, as server-side apply merges the two before it removes anything. */
export function overlay<T>(base: unknown, top: T, shape: Shape): T {
  const [under, over] = [base, top].map((side) => childrenByStep(side, shape));
  if (!under || !over || Array.isArray(base) !== Array.isArray(top)) return top;
  const valueOf = (step: string) =>
    over.has(step) ? overlay(under.get(step), over.get(step), shape.at(step)) : under.get(step);
  if (!isRecord(top)) return interleave(under, over).map(valueOf) as T;
  return Object.fromEntries(
    unionOf(under, over).map((step) => [step.slice(2), valueOf(step)]),
  ) as T;
}

/** The server's order: that of `over`, in which each other item follows the shared one that it followed. */
function interleave(under: Children, over: Children): string[] {
  const shared = [...over.keys()].filter((step) => under.has(step));
  const followers = new Map<string | undefined, string[]>([[undefined, []]]);
  let leader: string | undefined;
  for (const step of under.keys()) {
    if (!over.has(step)) followers.get(leader)?.push(step);
    else if (step === shared[followers.size - 1]) followers.set((leader = step), []);
  }
  return [undefined, ...over.keys()].flatMap((step) => [
    ...(step === undefined ? [] : [step]),
    ...(followers.get(step) ?? []),
  ]);
}
