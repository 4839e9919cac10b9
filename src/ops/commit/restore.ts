import { messageOf, nextTurn } from '../model';
import { formerOwners, restorePatch, UNDO_MANAGER, type RestoreChange } from '../plan';
import { executeCreate } from './basic';
import { patcherAs, settingOwners } from './owners';
import type { Execution, Result } from './write';

export async function executeRestore(change: RestoreChange, execution: Execution): Promise<Result> {
  const { ref, before, object, owners } = change;
  const patch = patcherAs(UNDO_MANAGER, ref, execution);
  // Each step walks the whole object, which may have thousands of fields.
  await nextTurn();
  const restored = await (before
    ? patch(before, (live) => restorePatch(live, change))
    : executeCreate({ type: 'create', ref, before, object }, execution));
  if (execution.dryRun || !restored.object || !owners) return restored;

  await nextTurn();
  try {
    const owned = await patch(
      restored.object,
      settingOwners((live) => formerOwners(live, owners)),
    );
    return { ...restored, object: owned.object };
  } catch (error) {
    const message = `The next apply may conflict with this undo, whose fields could not go back to their owners: ${messageOf(error)}`;
    return { ...restored, notices: [{ code: 'OwnersNotRestored', message }] };
  }
}
