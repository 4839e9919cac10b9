import type { DrainSwitch, PodVerdict } from '../../ops';

export const SWITCHES: Record<DrainSwitch, { label: string; description: string }> = {
  ignoreDaemonsets: { label: 'Ignore DaemonSets', description: 'Leave their pods running' },
  deleteEmptydirData: {
    label: 'Delete emptyDir Data',
    description: 'Evict pods that have local data',
  },
  force: { label: 'Force', description: 'Evict pods that have no controller' },
  disableEviction: {
    label: 'Disable Eviction',
    description: 'Delete pods, bypassing PodDisruptionBudgets',
  },
};

/** From what needs the most attention to what needs none. */
const DRAIN_CATEGORIES = [
  'blocking',
  'unschedulable',
  'held',
  'last ready',
  'to evict',
  'skipped',
] as const;

export type DrainCategory = (typeof DRAIN_CATEGORIES)[number];

export function drainCategoryOf({
  verdict,
  unschedulable,
  heldBy,
  lastReadyOf,
}: PodVerdict): DrainCategory {
  if (verdict !== 'evict') return verdict === 'block' ? 'blocking' : 'skipped';
  if (unschedulable) return 'unschedulable';
  if (heldBy) return 'held';
  return lastReadyOf ? 'last ready' : 'to evict';
}

export function byDrainCategory(verdicts: readonly PodVerdict[]): PodVerdict[] {
  const rank = (verdict: PodVerdict) => DRAIN_CATEGORIES.indexOf(drainCategoryOf(verdict));
  return verdicts.toSorted((a, b) => rank(a) - rank(b));
}

/** Each reason as a sentence, and then the way round them in the preview's own words. */
export function sentencesOf({ reasons, allowedBy }: PodVerdict): string[] {
  const remedy = allowedBy?.map((option) => SWITCHES[option].label).join(' and ');
  return [...reasons, ...(remedy ? [`needs ${remedy}`] : [])].map(
    (clause) => `${clause.charAt(0).toUpperCase()}${clause.slice(1)}.`,
  );
}
