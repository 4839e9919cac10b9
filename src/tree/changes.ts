import * as vscode from 'vscode';
import { showPastDiff } from '../editor/safety/past-diff';
import type { Services } from '../editor/window/services';
import { clusterLabel } from '../editor/ui/text';
import {
  age,
  canUndo,
  count,
  describeOutcome,
  describeRef,
  isChanging,
  LatestQueue,
  toOpsError,
  type JournalEntry,
  type OpsError,
  type Origin,
  type PastChange,
  type Protection,
} from '../ops';
import { branchOf, errorNode, loadingBranch, Pager } from './branches';
import { LiveTree } from './live-tree';
import type { Branch, TreeNode } from './node';
import { tooltip } from '../editor/ui/tooltip';
import { CHANGES_VIEW } from './view-ids';

/** The `contextValue` of an entry's row. Its key is the entry's id. */
export const CHANGE_ROW = { undoable: 'undoableChange', final: 'finalChange' };

const AGE_REFRESH_MS = 30_000;

const ORIGINS: Record<Origin, string> = {
  command: 'a command',
  call: 'a call with arguments',
  applyOnSave: 'apply on save',
  document: 'a saved live document',
  undo: 'an undo',
  agent: 'an agent',
};

const ICONS: Partial<Record<string, readonly [icon: string, colour?: string]>> = {
  created: ['diff-added', 'charts.green'],
  configured: ['diff-modified', 'charts.blue'],
  deleted: ['diff-removed', 'charts.red'],
  failed: ['error', 'list.errorForeground'],
  unknown: ['question', 'list.warningForeground'],
  undone: ['discard', 'disabledForeground'],
  partlyUndone: ['discard', 'list.warningForeground'],
  running: ['loading~spin'],
};

/** What this user did through the extension, in any window, newest first. */
export class ChangesView implements vscode.Disposable {
  readonly #tree: LiveTree;

  constructor(services: Services) {
    this.#tree = new LiveTree(CHANGES_VIEW, (changed) => entriesBranch(services, changed));
  }

  dispose(): void {
    this.#tree.dispose();
  }
}

function entriesBranch(services: Services, changed: () => void): Branch {
  const { connections } = services.clusters;
  const pager = new Pager(changed);
  let nodes: (() => TreeNode[]) | undefined;
  const read = async () => {
    const result = await services.journal.entries().catch(toOpsError);
    const unread = unreadableNodes(services.journal.unreadable.map(({ error }) => error));
    const aliases = await connections.aliases().catch(() => []);
    const levelOf = ({ server }: JournalEntry) =>
      aliases.find((each) => each.server === server)?.protection ?? 'none';
    nodes = () =>
      result instanceof Error
        ? [errorNode(result)]
        : [...unread, ...pager.page(result, (entry) => entryNode(services, entry, levelOf(entry)))];
    changed();
  };
  // A write fires many events, so those that come during one reading share the next.
  const readings = new LatestQueue();
  readings.run(read);
  const ageing = setInterval(changed, AGE_REFRESH_MS);
  return branchOf(
    () => nodes?.(),
    services.journal.follow(() => readings.run(read)),
    services.onDidChangeClusters(() => readings.run(read)),
    { dispose: () => clearInterval(ageing) },
  );
}

/** One row stands for them all, with the newest one's reason. */
function unreadableNodes(errors: readonly OpsError[]): TreeNode[] {
  const label = `${count(errors.length, 'change')} cannot be read`;
  return errors.slice(0, 1).map((error) => ({ ...errorNode(error), label }));
}

function entryNode(services: Services, entry: JournalEntry, protection: Protection): TreeNode {
  const { id, title, cluster, server, time, origin, client } = entry;
  const outcome = describeOutcome(entry);
  return {
    key: id,
    label: entry.briefTitle ?? title,
    wholeLabel: title,
    description: `${clusterLabel(cluster, protection)} · ${age(time)} ago · ${outcome}`,
    icon: iconOf(stateOf(entry)),
    traits: canUndo(entry) && protection !== 'readOnly' ? CHANGE_ROW.undoable : CHANGE_ROW.final,
    tooltip: () =>
      tooltip(title, [
        ['When', new Date(time).toLocaleString(vscode.env.language)],
        ['Cluster', `${cluster} (${server})`],
        ['Origin', ORIGINS[origin]],
        ['Client', client],
        ['Outcome', outcome],
        ['Id', id],
      ]),
    expand: (changed) =>
      loadingBranch(changed, async () => {
        const pager = new Pager(changed);
        const changes = [...(await services.journal.changesOf(entry)).entries()];
        const toNode = ([index, change]: [number, PastChange]) =>
          changeNode(services, entry, change, index);
        const rank = ([, { action }]: [number, PastChange]) =>
          action === 'failed' ? 0 : isChanging(action) ? 1 : 2;
        changes.sort((a, b) => rank(a) - rank(b));
        return branchOf(() => pager.page(changes, toNode));
      }),
    branchVersion: entry.ended ? 'ended' : 'open',
  };
}

function stateOf({
  running,
  undone,
  partlyUndone,
  actions = { unknown: 1 },
}: JournalEntry): string {
  if (running) return 'running';
  if (undone) return 'undone';
  if (partlyUndone) return 'partlyUndone';
  return (
    ['failed', 'unknown', 'configured', 'created', 'deleted'].find((action) => action in actions) ??
    'unchanged'
  );
}

function changeNode(
  services: Services,
  entry: JournalEntry,
  change: PastChange,
  index: number,
): TreeNode {
  const { ref, type, action, error } = change;
  const isRunning = entry.running && action === 'unknown';
  const state = isRunning
    ? 'running'
    : type === 'evict' && action === 'deleted'
      ? 'evicted'
      : action;
  return {
    key: String(index),
    label: ref.name,
    wholeLabel: describeRef(ref),
    description: [ref.kind, error ? `${state}: ${error}` : state, ref.namespace]
      .filter(Boolean)
      .join(' · '),
    icon: iconOf(isRunning ? state : action),
    tooltip: () =>
      tooltip(describeRef(ref), [
        ['Outcome', state],
        ['Error', error],
      ]),
    activate: () => showPastDiff(services, entry, [change]),
  };
}

function iconOf(state: string): vscode.ThemeIcon {
  const [icon, colour] = ICONS[state] ?? ['dash'];
  return new vscode.ThemeIcon(
    icon,
    colour === undefined ? undefined : new vscode.ThemeColor(colour),
  );
}
