import { isAbsolute } from 'node:path';
import * as vscode from 'vscode';
import type { ArgumentsOf, CommandId } from '../../../types/commands';
import {
  describeRef,
  listSome,
  messageWithHint,
  toOpsError,
  type OpsError,
  type Outcome,
} from '../../ops';
import { ReadOnlyDocuments } from './read-only-documents';
import type { Services } from '../window/services';
import { withoutIcons, withoutLinks } from './text';

const ANNOUNCE_MS = 6000;

/** Buttons by their label. */
export type Actions = Record<string, () => unknown>;

let announcement: vscode.Disposable | undefined;

/** Success is quiet: a line in the status bar. */
export function announce(message: string): void {
  // Or the earlier one would come back when this one goes.
  announcement?.dispose();
  announcement = vscode.window.setStatusBarMessage(
    `$(check) ${withoutIcons(message)}`,
    ANNOUNCE_MS,
  );
}

const SHOW = {
  info: (text: string, labels: string[]) => vscode.window.showInformationMessage(text, ...labels),
  warning: (text: string, labels: string[]) => vscode.window.showWarningMessage(text, ...labels),
  error: (text: string, labels: string[]) => vscode.window.showErrorMessage(text, ...labels),
};

/** Returns at once: nothing waits for a notification to be dismissed. */
export function notify(severity: keyof typeof SHOW, message: string, actions: Actions = {}): void {
  void SHOW[severity](withoutLinks(message), Object.keys(actions)).then(async (label) => {
    try {
      if (label) await actions[label]?.();
    } catch (thrown) {
      const error = toOpsError(thrown);
      if (error.code !== 'Cancelled') notify('error', messageWithHint(error));
    }
  });
}

/** The sentence about files that a copy or a sync has left out, if there are any. */
export function leftOutNotes(skipped: readonly string[] = []): string[] {
  return skipped.length > 0 ? [`Left out: ${listSome(skipped, 3)}.`] : [];
}

const offered = new WeakMap<OpsError, Actions>();

/** Gives an error buttons, for the case that a person sees it. */
export function offering(error: OpsError, actions: Actions): OpsError {
  offered.set(error, { ...offered.get(error), ...actions });
  return error;
}

/** Where an error becomes a notification. A cancellation that left nothing half done is silent. */
export function showError(services: Services, thrown: unknown, actions: Actions = {}): void {
  const error = toOpsError(thrown);
  const { code, cluster, outcomes = [], location } = error;
  if (code === 'Cancelled' && outcomes.every(({ action }) => action === 'skipped')) return;
  services.log.error(`${code}: ${error.message}`);

  const offers = { ...offered.get(error), ...actions };
  if (outcomes.length > 1) offers['Show Each Object'] = () => showOutcomes(services, outcomes);
  if (cluster && ['Unreachable', 'Unauthorized', 'InvalidConfig'].includes(code)) {
    offers['Check Connection'] = () => runInteractively('checkConnection', { cluster });
  }
  if (location?.file) {
    const { file, line, column } = location;
    const selection = new vscode.Range(line - 1, column - 1, line - 1, column - 1);
    if (isAbsolute(file))
      offers['Go to Line'] = () =>
        vscode.window.showTextDocument(vscode.Uri.file(file), { selection });
  }
  notify(code === 'Cancelled' ? 'warning' : 'error', messageWithHint(error), offers);
}

async function showOutcomes(services: Services, outcomes: readonly Outcome[]): Promise<void> {
  const lines = outcomes.flatMap(({ action, ref, error, warnings }) => [
    `${action.padEnd(11)} ${describeRef(ref)}`,
    ...[...(error ? [error.message] : []), ...warnings].map((note) => `${' '.repeat(14)}${note}`),
  ]);
  await services
    .use(ReadOnlyDocuments)
    .show(`Results on ${outcomes[0]?.ref.cluster ?? ''}.txt`, `${lines.join('\n')}\n`);
}

/** Runs one of our commands as a click would, asking for whatever `args` lack. */
export async function runInteractively<Id extends CommandId>(
  id: Id,
  args?: ArgumentsOf<Id>,
): Promise<void> {
  await vscode.commands.executeCommand(`kubeops.${id}`, { ...args, interactive: true });
}

/** A link to one of our commands, for a lens or a quick fix. */
export function commandLink<Id extends CommandId>(
  title: string,
  id: Id,
  args: ArgumentsOf<Id> | vscode.Uri,
): vscode.Command {
  const passed = args instanceof vscode.Uri ? args : { ...args, interactive: true };
  return { title, command: `kubeops.${id}`, arguments: [passed] };
}
