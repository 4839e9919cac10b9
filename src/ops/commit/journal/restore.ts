import { messageOf, type KubeObject } from '../../model';
import { UNDO_MANAGER, type RestoreChange } from '../../plan';
import { executeCreate, executePatch } from '../basic';
import type { Execution, Result } from '../write';

/** It takes two writes: the server gives whatever a request changes to that request's manager. */
export async function executeRestore(change: RestoreChange, execution: Execution): Promise<Result> {
  const { ref, before, object, patchFor, ownersFor } = change;
  const patch = (base: KubeObject, rebase: (live: KubeObject) => unknown) =>
    executePatch(
      {
        type: 'patch',
        ref,
        before: base,
        patchType: 'json',
        patch: rebase(base),
        rebase,
        fieldManager: UNDO_MANAGER,
      },
      execution,
    );
  const restored = await (before
    ? patch(before, patchFor)
    : executeCreate({ type: 'create', ref, before, object }, execution));
  if (execution.dryRun || !restored.object) return restored;

  try {
    const owned = await patch(restored.object, (live) => [
      { op: 'replace', path: '/metadata/resourceVersion', value: live.metadata.resourceVersion },
      { op: 'add', path: '/metadata/managedFields', value: ownersFor(live) },
    ]);
    return { ...restored, object: owned.object };
  } catch (error) {
    const warning = `The next apply may conflict with this undo, whose fields could not go back to their owners: ${messageOf(error)}`;
    return { ...restored, warnings: [...restored.warnings, warning] };
  }
}
