import { requireObject } from '../cluster';
import { messageOf } from '../model';
import {
  applierOf,
  handOverTemplate,
  ROLLBACK_MANAGER,
  rollbackPatch,
  type RollbackChange,
} from '../plan';
import { patcherAs, settingOwners } from './owners';
import type { Execution, Result } from './write';

export async function executeRollback(
  change: RollbackChange,
  execution: Execution,
): Promise<Result> {
  const { ref, before } = change;
  const patch = patcherAs(ROLLBACK_MANAGER, ref, execution);
  const restored = await patch(before, (live) => rollbackPatch(live, change));
  if (execution.dryRun || !restored.object) return restored;

  const applier = applierOf(before);
  const handOver = settingOwners((live) => handOverTemplate(live, applier));
  try {
    // The controller answers a new template with a write of its own, so `restored` is already old.
    const latest = await requireObject(execution.cluster, ref, execution.signal);
    await patch(latest.metadata.uid === before.metadata.uid ? latest : restored.object, handOver);
    return restored;
  } catch (error) {
    const message = `The next apply may conflict with this rollback, whose fields could not be given to ${applier}: ${messageOf(error)}`;
    return { ...restored, notices: [{ code: 'OwnersNotRestored', message }] };
  }
}
