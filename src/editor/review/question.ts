import pLimit from 'p-limit';
import * as vscode from 'vscode';
import { cancelled, type Cluster } from '../../ops';
import { pick } from '../ui/prompts';
import { labelOf } from '../ui/text';

/** A new quick pick would dismiss the one that is open. */
export const inTurn = pLimit(1);

/** Asks before a connection to a pod of a protected cluster is opened. */
export function confirmAccess(
  cluster: Cluster,
  action: string,
  signal: AbortSignal,
): Promise<void> {
  return inTurn(async () => {
    const { alias, connection } = cluster;
    const icon = (name: string) => new vscode.ThemeIcon(name);
    const items = [
      // An Enter that was meant for something else must not confirm.
      { label: 'Cancel', iconPath: icon('close'), value: false },
      {
        label: `Confirm on ${alias}`,
        description: connection.server,
        detail: 'What is done inside a pod is not in the journal, and cannot be undone.',
        iconPath: icon('shield'),
        value: true,
      },
    ];
    const title = `${action} on ${await labelOf(cluster)}`;
    const placeholder = `${alias} is protected. Nothing happens until you confirm.`;
    if (!(await pick<boolean>(items, { title, placeholder, sticky: true, signal })))
      throw cancelled();
  });
}
