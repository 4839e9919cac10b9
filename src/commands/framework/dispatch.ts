import * as vscode from 'vscode';
import { showError } from '../../editor/ui/notify';
import { withoutProgress, withProgress } from '../../editor/ui/prompts';
import type { Services } from '../../editor/window/services';
import { subjectOfUri } from '../../editor/window/subject';
import { isRecord, mapInSlices, OpsError, toOpsError, toPlainJson } from '../../ops';
import { Panels } from '../../pages/panels/panels';
import { TreeEntry } from '../../tree/node';
import { withSelection } from '../../tree/row-focus';
import { callOf, type Invocation } from './call';
import type { Command } from './declaration';
import { isFromPageMenu, placeOfUser, refuseSeveralRows, withFocusedRows } from './rows';

/** Runs a command with what the editor passed to it. A person sees an error, and a caller gets it. */
export async function dispatch(
  services: Services,
  command: Command,
  passed: readonly unknown[],
  signal: AbortSignal,
): Promise<unknown> {
  const meant = await withFocusedRows(services, command, passed);
  if (!meant) return undefined;
  const call = callOf(services, command, {
    ...invocationOf(command, meant, signal),
    ...argumentsOfKey(passed),
    isByKeyboard: meant !== passed,
    place: meant.length === 0 ? await placeOfUser(services, command) : undefined,
  });
  const { log } = services;
  log.debug(`Running ${command.id}`);
  try {
    refuseSeveralRows(command, call.rows);
    if (passed.length === 0 || isFromPageMenu(passed))
      await services.use(Panels).inFront?.untilRefocused(signal);
    const result = await command.execute(call);
    return Array.isArray(result) ? await mapInSlices(result, toPlainJson) : toPlainJson(result);
  } catch (thrown) {
    const error = toOpsError(thrown);
    if (!(thrown instanceof OpsError) && thrown instanceof Error) log.debug(thrown.stack ?? '');
    if (call.interactive) {
      showError(services, error);
      return undefined;
    }
    log.warn(`${command.id}: ${error.code}: ${error.message}`);
    const { outcomes, result } = error;
    throw error.with(toPlainJson({ outcomes, result }) as Pick<OpsError, 'outcomes' | 'result'>);
  }
}

function invocationOf(
  { title }: Command,
  [first, selection]: readonly unknown[],
  signal: AbortSignal,
): Invocation {
  if (!isRecord(first ?? {}))
    throw new OpsError('InvalidArgument', `"${title}" takes one argument object.`);
  const rows = first instanceof TreeEntry ? withSelection(first, selection) : [];
  const uris = first instanceof vscode.Uri ? urisOf(first, selection) : [];
  const args = rows.length + uris.length === 0 && isRecord(first) ? first : {};
  const interactive = args !== first || args.interactive === true;
  const subjects = [...rows.map(({ node }) => node.subject), ...uris.map(subjectOfUri)].filter(
    (subject) => subject !== undefined,
  );
  const work = interactive ? withProgress : withoutProgress(signal);
  return { args, rows, uris, subjects, interactive, signal, work };
}

/** A key on a row can have arguments of its own. */
function argumentsOfKey([first]: readonly unknown[]): Partial<Invocation> {
  const { keyInView, orElse, ...args } = isRecord(first) ? first : {};
  return keyInView === undefined ? {} : { args };
}

function urisOf(clicked: vscode.Uri, selection: unknown): vscode.Uri[] {
  const selected = Array.isArray(selection)
    ? selection.filter((each) => each instanceof vscode.Uri)
    : [];
  return selected.length > 0 ? selected : [clicked];
}
