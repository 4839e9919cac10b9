import { namedKey, type Named } from '../../cluster';
import { groupBy, refKey, type Ref } from '../../model';
import type { PodSummary } from '../pods';

/** Among risks without a time, those that break things soonest come first. */
const CAUSES = [
  'memory',
  'certificate',
  'quota',
  'restarts',
  'staleConfig',
  'disruptionBudget',
] as const;

export type RiskCause = (typeof CAUSES)[number];

/** Something that works now, and is likely to break. */
export interface Risk<Subject extends Named = Ref> {
  readonly ref: Subject;
  readonly cause: RiskCause;
  readonly reason: string;
  /** When it breaks, if that is known. */
  readonly due?: string;
}

export function soonestFirst(a: Risk, b: Risk): number {
  return (
    Number(!a.due) - Number(!b.due) ||
    (a.due ?? '').localeCompare(b.due ?? '') ||
    CAUSES.indexOf(a.cause) - CAUSES.indexOf(b.cause) ||
    refKey(a.ref).localeCompare(refKey(b.ref))
  );
}

/** A workload's pods share their limits and configuration, and so are one matter. */
export function byWorkload<T extends { readonly pod: PodSummary }>(found: readonly T[]) {
  return [...groupBy(found, ({ pod }) => namedKey(pod.workload)).values()];
}
