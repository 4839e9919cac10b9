import * as vscode from 'vscode';
import { count, writtenFileOf, type OpsError, type SyncStatus } from '../../ops';
import { uriOf } from '../manifests/open-manifests';
import { announce, notify } from '../ui/notify';
import type { Services } from '../window/services';
import { faultDiagnostic, marksOf, problemsOf } from './marks';
import { DriftProblems } from './problems';

/** What came of checking a folder. */
export interface FolderDrift {
  readonly syncStatuses: readonly SyncStatus[];
  /** The files that cannot be read, which must not hide the drift of the others. */
  readonly faults: ReadonlyMap<string, OpsError>;
}

const WORDS = { differs: 'with drift', absent: 'not on the cluster', unknown: 'not checked' };

export async function showFolderDrift(
  services: Services,
  { syncStatuses, faults }: FolderDrift,
): Promise<void> {
  const byFile = new Map(
    [...faults].map(([file, error]) => [file, [faultDiagnostic(file, error)]]),
  );
  for (const syncStatus of syncStatuses) {
    const file = writtenFileOf(syncStatus.manifest.document.source) ?? '';
    const found = byFile.get(file) ?? [];
    found.push(...problemsOf(await marksOf(syncStatus)));
    byFile.set(file, found);
  }
  services
    .use(DriftProblems)
    .setChecked(new Map([...byFile].map(([file, found]) => [uriOf(file), found])));
  const tally = Object.entries(WORDS).flatMap(([state, word]) => {
    const { length } = syncStatuses.filter((each) => each.state === state);
    return length > 0 ? `${length} ${word}` : [];
  });
  const amended = syncStatuses.filter(
    (each) => each.state !== 'unknown' && each.drift.added.length > 0,
  );
  if (amended.length > 0) tally.push(`${amended.length} with fields added by hand`);
  if (faults.size > 0) tally.push(`${count(faults.size, 'file')} not read`);
  if (tally.length === 0) {
    announce(`No drift in ${count(syncStatuses.length, 'object')}`);
    return;
  }
  notify('info', `Checked ${count(syncStatuses.length, 'object')}: ${tally.join(', ')}.`);
  await vscode.commands.executeCommand('workbench.panel.markers.view.focus');
}
