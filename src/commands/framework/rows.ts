import * as vscode from 'vscode';
import { withoutLinks } from '../../editor/ui/text';
import type { Services } from '../../editor/window/services';
import { count, isRecord, OpsError, type Ability } from '../../ops';
import type { TreeEntry } from '../../tree/node';
import { RowFocus } from '../../tree/row-focus';
import { passes, withContextTraits, type RowFilter } from '../../tree/traits';
import { PAGE_IN_FRONT } from '../../tree/view-ids';
import { plainTitle } from './call';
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
  // A webview's menu passes its own context, which names the webview.
  const view = isRecord(first) && (first.webview ? PAGE_IN_FRONT : first.keyInView);
  const isKey = typeof view === 'string';
  // A click on a row that has just been redrawn passes `undefined`, and is not about the focus.
  if (!isKey && (passed.length > 0 || !command.args.some(({ target }) => target))) return passed;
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
