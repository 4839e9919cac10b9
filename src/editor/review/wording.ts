import {
  deletedBy,
  isAmong,
  KINDS_WITH_CONTENTS,
  type Outcome,
  type Ref,
  type Review,
  type ReviewAction,
} from '../../ops';

const TALLIED: Partial<Record<Outcome['action'], string>> = {
  created: 'to create',
  configured: 'to change',
  deleted: 'to delete',
  unchanged: 'unchanged',
  absent: 'already gone',
};

/** `2 to create, 1 to change, 3 unchanged` */
export function tally(outcomes: readonly Outcome[]): string {
  return Object.entries(TALLIED)
    .flatMap(([action, words]) => {
      const { length } = outcomes.filter((each) => each.action === action);
      return length > 0 ? `${length} ${words}` : [];
    })
    .join(', ');
}

export function labelOfAction(
  { type }: ReviewAction,
  { plan, isProtected, asking }: Review,
): string {
  const { alias } = plan.cluster;
  const where = isProtected ? ` on ${alias}` : '';
  if (type === 'keepPods') return `Delete${where}, Keep Its Pods`;
  if (type === 'atOnce') return `Delete${where} Without Waiting for Its Node`;
  return asking && !isProtected ? asking.action : `Confirm on ${alias}`;
}

/** A Namespace or a CRD takes so much with it that a click is not enough. */
export function namesToType({ plan, asking }: Review): Ref[] {
  const deleted = asking?.typeNames ? deletedBy(plan).map(({ ref }) => ref) : [];
  return deleted.filter((ref) => isAmong(ref, KINDS_WITH_CONTENTS));
}
