import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import * as vscode from 'vscode';
import { inputTestOf, type Notice, type Plan } from '../../ops';

/**
 * A warning for each file of these sources that has unsaved changes. A source is a file, a folder, a
 * kustomization or a chart. One that is not on disk, such as a chart of a repository, is left out.
 */
export async function unsavedNotices(sources: readonly (string | undefined)[]): Promise<Notice[]> {
  const unsaved = vscode.workspace.textDocuments.filter(
    ({ isDirty, uri }) => isDirty && uri.scheme === 'file',
  );
  if (unsaved.length === 0) return [];
  const isInput = await inputTestOf(
    sources.flatMap((path) => (path && isAbsolute(path) && existsSync(path) ? path : [])),
  );
  return unsaved
    .filter(({ uri }) => isInput(uri.fsPath))
    .map(({ uri }) => ({
      code: 'Unsaved',
      message: `${vscode.workspace.asRelativePath(uri)} has unsaved changes, which are not applied.`,
    }));
}

/** The notices also stay when the reviewer chooses what to delete, which makes a new plan. */
export function withPlanNotices(plan: Plan, notices: readonly Notice[]): Plan {
  const { pruning } = plan;
  return {
    ...plan,
    notices: [...notices, ...(plan.notices ?? [])],
    pruning: pruning && {
      ...pruning,
      choosing: async (...choice) => withPlanNotices(await pruning.choosing(...choice), notices),
    },
  };
}

export async function warningOfUnsaved(
  plan: Plan,
  sources: readonly (string | undefined)[],
): Promise<Plan> {
  return withPlanNotices(plan, await unsavedNotices(sources));
}
