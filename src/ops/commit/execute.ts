import { isRecreation, type Change } from '../plan';
import { executeApply } from './apply';
import { executeCreate, executePatch, executeReplace } from './basic';
import { executeDelete } from './delete';
import { executeEvict } from './evict';
import { previewEffect, resultBetween } from './helm-preview';
import { executeRecreate } from './recreate';
import { executeRestore } from './restore';
import { executeRollback } from './rollback';
import { executeScale } from './scale';
import type { Execution, Result } from './write';

export async function executeChange(change: Change, execution: Execution): Promise<Result> {
  if (isRecreation(change)) return executeRecreate(change, execution);
  switch (change.type) {
    case 'apply':
      return executeApply(change, execution);
    case 'create':
      return executeCreate(change, execution);
    case 'replace':
      return executeReplace(change, execution);
    case 'patch':
      return executePatch(change, execution);
    case 'delete':
      return executeDelete(change, execution);
    case 'evict':
      return executeEvict(change, execution);
    case 'scale':
      return executeScale(change, execution);
    case 'rollback':
      return executeRollback(change, execution);
    case 'restore':
      return executeRestore(change, execution);
    // For real, these are made together, by `attemptRelease`.
    case 'release':
      return resultBetween(change.before, change.after);
    case 'helmEffect':
      return previewEffect(change);
  }
}
