import * as vscode from 'vscode';
import { FileTargets } from '../../editor/manifests/targets';
import { withoutLinks } from '../../editor/ui/text';
import type { Services } from '../../editor/window/services';
import { subjectOfUri } from '../../editor/window/subject';
import { count, isRecord, OpsError, type Ability } from '../../ops';
import type { TreeEntry } from '../../tree/node';
import { RowFocus } from '../../tree/row-focus';
import { passes, withContextTraits, type RowFilter } from '../../tree/traits';
import { PAGE_IN_FRONT } from '../../tree/view-ids';
import { plainTitle, type Place } from './call';
import type { Command } from './declaration';
import type { Keybinding } from './menus';

/** The rows that have it in their menu. For a command in no row's menu, those that it can take. */
function filtersOf({ menus = [], args }: Command): RowFilter[] {
  const inMenus = menus.flatMap(({ rows }) => rows ?? []);
  return inMenus.length > 0 ? inMenus : args.flatMap(({ target }) => target?.kinds ?? []);
}

function isOffered(
  command: Command,
  rows: readonly TreeEntry[],
  denied: readonly Ability[] = [],
): boolean {
  const filters = filtersOf(command);
  return (
    rows.length > 0 &&
    rows.every(({ node: { traits = '' } }) =>
      filters.some((filter) => passes(filter, withContextTraits(traits, denied, false))),
    )
  );
}

/** Whether the selected row answers its questions. Manifests go to their file's target instead. */
function takesSelection({ args }: Command): boolean {
  const has = (wanted: string) => args.some(({ key }) => key === wanted);
  return has('connection') && (has('name') || !has('source'));
}

/** For a command from the palette: where the selected rows are, or else the document in front. */
export async function placeOfUser(
  services: Services,
  command: Command,
): Promise<Place | undefined> {
  if (!takesSelection(command)) return undefined;
  const rows = await services.use(RowFocus).rows();
  const [first, ...others] = rows.flatMap(({ node }) => node.subject ?? []);
  if (first) {
    const agree = (field: keyof Place) => others.every((each) => each[field] === first[field]);
    const namespace = agree('namespace') ? first.namespace : undefined;
    return agree('cluster') ? { cluster: first.cluster, namespace } : undefined;
  }
  const uri = vscode.window.activeTextEditor?.document.uri;
  return uri && (subjectOfUri(uri) ?? services.use(FileTargets).of(uri));
}

/** A webview's menu passes its own context, which names the webview. */
export function isFromPageMenu([first]: readonly unknown[]): boolean {
  return isRecord(first) && Boolean(first.webview);
}

/**
 * Makes a key on a row, or a command from the palette, look like a click in that row's menu. It
 * gives nothing for a key that means nothing on its row.
 */
export async function withFocusedRows(
  services: Services,
  command: Command,
  passed: readonly unknown[],
): Promise<readonly unknown[] | undefined> {
  const [first] = passed;
  const view = isFromPageMenu(passed) ? PAGE_IN_FRONT : isRecord(first) && first.keyInView;
  const isKey = typeof view === 'string';
  // A click on a row that has just been redrawn passes `undefined`, and is not about the focus.
  if (!isKey && (passed.length > 0 || !takesSelection(command))) return passed;
  const focus = services.use(RowFocus);
  const place = isKey ? view : undefined;
  const rows = await focus.rows(place);
  const fits = isOffered(command, rows);
  if (fits && isOffered(command, rows, await focus.deniedOn(rows[0], place)))
    return [rows[0], rows];
  if (!isKey) return passed;
  if (fits) sayForbidden(command, rows);
  else await passKeyOn(first);
  return undefined;
}

function sayForbidden({ title }: Command, [row]: readonly TreeEntry[]): void {
  const { name = row?.node.label } = row?.node.subject ?? {};
  const text = `Your permissions do not allow ${plainTitle(title)} on ${name}.`;
  void vscode.window.showInformationMessage(withoutLinks(text));
}

/** The editor runs only the last command that is bound to a key, which may be meant for another. */
async function passKeyOn(args: unknown): Promise<void> {
  const { keyInView, orElse = [] } = args as NonNullable<Keybinding['args']>;
  const [next, ...rest] = orElse;
  if (next) await vscode.commands.executeCommand(next, { keyInView, orElse: rest });
}

/** A command acts on all of the selected rows, or on none. */
export function refuseSeveralRows(command: Command, rows: readonly TreeEntry[]): void {
  if (rows.length < 2 || command.severalRows || filtersOf(command).length === 0) return;
  throw new OpsError(
    'InvalidArgument',
    `${plainTitle(command.title)} takes one row, and ${count(rows.length, 'row')} are selected.`,
  );
}
