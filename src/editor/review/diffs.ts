import * as vscode from 'vscode';
import {
  describeRef,
  isChanging,
  isStatusWritten,
  printYaml,
  withoutMarks,
  withoutServerFields,
  type KubeObject,
  type Outcome,
  type Ref,
} from '../../ops';
import { ReadOnlyDocuments, tabsShowing } from '../ui/read-only-documents';
import type { Services } from '../window/services';

/** Two versions of one object, with Secret values already masked. Null is "does not exist". */
export interface Comparison {
  readonly ref: Ref;
  readonly before?: KubeObject | null;
  readonly object: KubeObject | null;
}

export interface OpenDiff {
  close(): Promise<void>;
}

export function comparisonsOf(outcomes: readonly Outcome[]): Comparison[] {
  return outcomes
    .filter(({ action }) => isChanging(action))
    .map((outcome) => (outcome.action === 'deleted' ? { ...outcome, object: null } : outcome));
}

/** Shows one comparison in the diff editor, or several in the multi-file one. */
export function showDiff(
  services: Services,
  title: string,
  comparisons: readonly Comparison[],
): Promise<OpenDiff> {
  const texts = comparisons.map(({ ref, before, object }) => {
    const withStatus = isStatusWritten(before, object);
    const textOf = (version?: KubeObject | null) =>
      version
        ? printYaml({
            ...withoutServerFields(withoutMarks(version)),
            ...(withStatus && { status: version.status ?? {} }),
          })
        : '';
    return { name: `${describeRef(ref)}.yaml`, before: textOf(before), after: textOf(object) };
  });
  return showTextDiff(services, title, texts);
}

export async function showTextDiff(
  services: Services,
  title: string,
  texts: readonly { name: string; before: string; after: string }[],
): Promise<OpenDiff> {
  const documents = services.use(ReadOnlyDocuments);
  const pairs = texts.map(
    ({ name, before, after }) => [documents.add(name, before), documents.add(name, after)] as const,
  );
  const [first] = pairs;
  if (!first) return { close: () => Promise.resolve() };

  if (pairs.length === 1) {
    await vscode.commands.executeCommand('vscode.diff', ...first, title, { preview: false });
  } else {
    await vscode.commands.executeCommand(
      'vscode.changes',
      title,
      pairs.map(([left, right]) => [right, left, right]),
    );
  }
  const tabs = () => [
    ...new Set([
      ...tabsShowing(first[1]),
      ...vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).filter(isMultiDiff),
    ]),
  ];
  const isMultiDiff = ({ label }: vscode.Tab) => pairs.length > 1 && label.startsWith(title);
  const listening = vscode.window.tabGroups.onDidChangeTabs((event) => {
    if (event.closed.length === 0 || tabs().length > 0) return;
    listening.dispose();
    for (const uri of pairs.flat()) documents.release(uri);
  });
  return {
    close: async () => {
      await vscode.window.tabGroups.close(tabs());
    },
  };
}
