import { parseQuantity, type Container, type Gauged } from '../../model';
import type { HistoryOptions, UsageSeries } from './read';

const DAY_SECONDS = 86_400;
const STEP_SECONDS = 300;
const CPU_PERCENTILE = 0.95;
const MEMORY_HEADROOM = 1.15;
const AFTER_OUT_OF_MEMORY = 1.25;
const LEAST_MILLICORES = 10;
const LEAST_MEBIBYTES = 16;

/** The history that a suggestion is made from. */
export const SUGGESTION_BASIS: HistoryOptions = {
  sinceSeconds: 14 * DAY_SECONDS,
  stepSeconds: STEP_SECONDS,
  acrossPods: 'max',
};

export const SUGGESTION_METHOD =
  "The CPU request is the 95th percentile of the busiest pod's five-minute averages. The memory request and limit are the peak plus 15%, and at least 25% over a limit at which the container was killed.";

export interface ResourceSuggestion {
  readonly requests: Readonly<Record<Gauged, string>>;
  readonly limits: { readonly memory: string };
  /** How much time the history covers. */
  readonly days: number;
}

/** By `SUGGESTION_METHOD`. Less than a day would miss the daily peak, and gives none. */
export function suggestResources(
  { name, resources }: Pick<Container, 'name' | 'resources'>,
  history: readonly UsageSeries[],
  { wasOutOfMemory }: { readonly wasOutOfMemory: boolean },
): ResourceSuggestion | undefined {
  const ascending = (resource: Gauged) =>
    history
      .filter(({ metric, container }) => metric === resource && container === name)
      .flatMap(({ points }) => points.map(([, value]) => value))
      .sort((a, b) => a - b);
  const [cores, bytes] = [ascending('cpu'), ascending('memory')];
  const days = (Math.min(cores.length, bytes.length) * STEP_SECONDS) / DAY_SECONDS;
  if (days < 1) return undefined;

  const usual = cores[Math.ceil(cores.length * CPU_PERCENTILE) - 1] ?? 0;
  // A request above the limit would be refused.
  const mostMillicores = Math.round(parseQuantity(resources?.limits?.cpu) * 1000) || Infinity;
  const millicores = Math.min(mostMillicores, Math.max(LEAST_MILLICORES, roundUp(usual * 1000)));
  // What a killed container would have used was never measured.
  const killedAt = wasOutOfMemory ? parseQuantity(resources?.limits?.memory) : 0;
  const needed = Math.max((bytes.at(-1) ?? 0) * MEMORY_HEADROOM, killedAt * AFTER_OUT_OF_MEMORY);
  const memory = `${Math.max(LEAST_MEBIBYTES, roundUp(needed / 2 ** 20))}Mi`;
  return { requests: { cpu: `${millicores}m`, memory }, limits: { memory }, days };
}

/** A rate of 0.2 comes as 0.20000000000000004, which is still 200m. */
const roundUp = (amount: number) => Math.ceil(amount - 1e-6);
