import type { Outcome, Problem, TimelineGroup } from '../../ops';

/** Makes a result that is too long keep what matters, before it is cut from its end. */
export interface Condensing {
  /** For the model: what was done to the result. */
  readonly note: string;
  of(result: unknown): unknown;
}

const SAMPLE = 5;

export const fewAffected: Condensing = {
  note: `Each "affected" has at most ${SAMPLE} of its "affectedCount".`,
  of: (result: { problems: readonly Problem[] }) => ({
    ...result,
    problems: result.problems.map(({ affected, ...problem }) => ({
      ...problem,
      affected: affected.slice(0, SAMPLE),
      affectedCount: affected.length,
    })),
  }),
};

export const changesFirst: Condensing = {
  note: 'Unchanged objects come last, without their content.',
  of: (outcomes: readonly Outcome[]) => [
    ...outcomes.filter(({ action }) => action !== 'unchanged'),
    ...outcomes
      .filter(({ action }) => action === 'unchanged')
      .map(({ object, before, ...outcome }) => outcome),
  ],
};

export const routineLast: Condensing = {
  note: 'Changes come first, then events, and routine events last.',
  of: (entries: readonly { group: TimelineGroup }[]) =>
    ['change', 'event', 'routine'].flatMap((wanted) =>
      entries.filter(({ group }) => group === wanted),
    ),
};

export const busiestFirst: Condensing = {
  note: 'Those that use the most CPU come first.',
  of: (readings: readonly { cpu: number }[]) => [...readings].sort((a, b) => b.cpu - a.cpu),
};
