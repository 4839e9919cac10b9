import { isChanging, type JournalEntry, type PastChange } from '../../ops';
import { showDiff } from '../review/diffs';
import { notify } from '../ui/notify';
import type { Services } from '../window/services';

/** Shows the objects of a journal entry before and after it. */
export async function showPastDiff(
  services: Services,
  { title, cluster }: JournalEntry,
  changes: readonly PastChange[],
): Promise<void> {
  const comparisons = changes.flatMap(({ ref, action, before, after }) =>
    isChanging(action) && before !== undefined && after !== undefined
      ? { ref, before, object: after }
      : [],
  );
  if (comparisons.length > 0)
    await showDiff(services, `${title} on ${cluster}: before and after`, comparisons);
  else notify('info', `"${title}" has no diff. ${whyNoDiff(changes)}`);
}

function whyNoDiff(changes: readonly PastChange[]): string {
  if (changes.some(({ action }) => action === 'unknown'))
    return 'Its outcome was not recorded, so check the objects on the cluster.';
  if (changes.some(({ type }) => type === 'helmEffect'))
    return "The journal keeps no contents of a release's objects. Compare its revisions instead.";
  if (changes.some(({ action }) => isChanging(action)))
    return 'It was too large for the journal to keep its objects.';
  return changes.find(({ error }) => error)?.error ?? 'It changed nothing.';
}
