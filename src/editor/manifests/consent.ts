import type { SaveConsents } from '../../ops';
import type { Services } from '../window/services';
import { StoredByFile } from './stored-by-file';

export function saveConsentsOf({ context }: Services): SaveConsents {
  return new StoredByFile<string>(context.workspaceState, 'applyOnSaveServer.v1');
}
