/**
 * A render runs in the editor's thread, and a line of Jinja can ask for gigabytes. So whatever loops
 * over values reports here as it goes, and whatever multiplies a length asks before it does.
 */
import { getHeapStatistics } from 'node:v8';
import { withinSeconds } from '../model';
import { fail } from './error';

const MB = 2 ** 20;
/** A line of a template takes a few. It ends a loop that would not. */
const MOST_STEPS = 2_000_000;
/** Steps do not count the time within one. */
const LONGEST_SECONDS = 10;
const MOST_MEMORY = 256 * MB;
/** With these, no single step can exhaust the memory. A text may be far longer than any object. */
const LONGEST = { list: 2_000_000, text: 4 * MB, output: 64 * MB };

/** A render never yields, so there is one at a time. Outside of one, nothing is counted. */
let meter: { steps: number; unchecked: number; leastHeap: number } | undefined;

export function withinLimits(render: () => string): string {
  meter = { steps: 0, unchecked: 0, leastHeap: getHeapStatistics().used_heap_size };
  try {
    return withinSeconds(LONGEST_SECONDS, render, () => exceeds(`${LONGEST_SECONDS} s`));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return fail('The template calls itself without end, or has a size or a number out of range.');
  } finally {
    meter = undefined;
  }
}

export function spend(steps: number): void {
  if (!meter) return;
  if ((meter.steps += steps) > MOST_STEPS) exceeds(`${MOST_STEPS / 1e6} million steps`);
  handling(steps * 512);
}

/** Says that about so many bytes may be copied. The heap is looked at after each megabyte of them. */
export function handling(bytes: number): void {
  if (!meter || (meter.unchecked += bytes) < MB) return;
  const heap = getHeapStatistics().used_heap_size;
  meter.unchecked = 0;
  meter.leastHeap = Math.min(meter.leastHeap, heap);
  if (heap - meter.leastHeap > MOST_MEMORY) exceeds(`${MOST_MEMORY / MB} MB of memory`);
}

/** For each value that a walk reaches. A list that holds another twice, sixty times over, has 2^60. */
export function visiting(): void {
  spend(1 / 2);
}

/** A new list or text costs steps by its length. */
export function made<T>(value: T): T {
  if (typeof value !== 'string' && !Array.isArray(value)) return value;
  const isText = typeof value === 'string';
  refuseIfTooLong(value.length, isText ? 'text' : 'list');
  spend(value.length / (isText ? 512 : 16));
  return value;
}

export function joined(parts: readonly string[], joint: string): string {
  const length = parts.reduce((sum, part) => sum + part.length + joint.length, -joint.length);
  refuseIfTooLong(length, 'text');
  spend(Math.max(0, length) / 512);
  return parts.join(joint);
}

/** Gives a function that passes on each piece of one text, until they are too long together. */
export function piecesOfText(): (piece: string) => string {
  let length = 0;
  return (piece) => (refuseIfTooLong((length += piece.length), 'text'), piece);
}

export function refuseIfTooLong(length: number, type: keyof typeof LONGEST): void {
  if (length <= LONGEST[type]) return;
  const limit = type === 'list' ? `${LONGEST.list / 1e6} million` : `${LONGEST[type] / MB} MB`;
  fail(`This ${type} is longer than the limit of ${limit}.`);
}

function exceeds(limit: string): never {
  return fail(`The template takes more than the limit of ${limit}.`);
}
