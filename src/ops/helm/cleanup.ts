// What the guard runs, in its own process, once the editor has gone.
import { rm } from 'node:fs/promises';
import { transportOf } from '../connection';
import { stopProgram } from '../programs';
import type { Cleanup } from './guard';
import { endPending } from './pending';

const LONGEST_MS = 60_000;

export async function cleanUp(lines: string): Promise<void> {
  // A kill can leave half a line at the end.
  const told = lines.split('\n').slice(0, -1);
  const { helm, record, profile } = told.reduce<Cleanup>(
    (all, line) => ({ ...all, ...(JSON.parse(line) as Cleanup) }),
    {},
  );
  const signal = AbortSignal.timeout(LONGEST_MS);
  await stopProgram(helm?.pid);
  await Promise.allSettled([
    helm && rm(helm.scratch, { recursive: true, force: true, maxRetries: 5 }),
    record && profile && endPending(transportOf(profile, signal), record, signal),
  ]);
  process.exit();
}
