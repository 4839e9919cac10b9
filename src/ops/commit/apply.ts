import { objectPath } from '../cluster';
import type { ApplyChange } from '../plan';
import { resultOf, write, type Execution, type Result } from './write';

export async function executeApply(change: ApplyChange, execution: Execution): Promise<Result> {
  const written = await write(execution, {
    method: 'PATCH',
    path: await objectPath(execution.cluster, change.ref, execution.signal),
    query: { fieldManager: change.fieldManager, force: change.force },
    headers: { 'content-type': 'application/apply-patch+yaml' },
    body: change.object,
  });
  return resultOf(change.before, written);
}
