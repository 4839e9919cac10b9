import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../model';

/** Whether a render differs from what is stored only where it also differs from another render. */
export function differsOnlyByChance(stored: unknown, first: unknown, second: unknown): boolean {
  if (isDeepStrictEqual(stored, first)) return true;
  if (isDeepStrictEqual(first, second)) return false;
  const [was, one, other] = [stored, first, second].map(partsOf);
  if (!was || !one || !other) return stored !== undefined;
  return Object.keys({ ...was, ...one }).every((key) =>
    differsOnlyByChance(was[key], one[key], other[key]),
  );
}

/** A file with a time in one line may have a real change in another. */
function partsOf(value: unknown): Record<string, unknown> | undefined {
  const parts = typeof value === 'string' && value.includes('\n') ? value.split('\n') : value;
  if (Array.isArray(parts)) return Object.fromEntries(parts.entries());
  return isRecord(parts) ? parts : undefined;
}
