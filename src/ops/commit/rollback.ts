import { messageOf, type KubeObject } from '../model';
import { applierOf, handOverTemplate, ROLLBACK_MANAGER, type RollbackChange } from '../plan';
import { executePatch } from './basic';
import type { Execution, Result } from './write';

/** It takes two writes: the server gives whatever a request changes to that request's manager. */
export async function executeRollback(
  { ref, before, patchFor }: RollbackChange,
  execution: Execution,
): Promise<Result> {
  const patch = (base: KubeObject, rebase: (live: KubeObject) => unknown) =>
    executePatch(
      {
        type: 'patch',
        ref,
        before: base,
        patchType: 'json',
        patch: rebase(base),
        rebase,
        fieldManager: ROLLBACK_MANAGER,
      },
      execution,
    );
  const restored = await patch(before, patchFor);
  if (execution.dryRun || !restored.object) return restored;

  const applier = applierOf(before);
  try {
    await patch(restored.object, (live) => [
      { op: 'replace', path: '/metadata/resourceVersion', value: live.metadata.resourceVersion },
      { op: 'add', path: '/metadata/managedFields', value: handOverTemplate(live, applier) },
    ]);
    return restored;
  } catch (error) {
    const warning = `The next apply may conflict with this rollback, whose fields could not be given to ${applier}: ${messageOf(error)}`;
    return { ...restored, warnings: [...restored.warnings, warning] };
  }
}
