import * as vscode from 'vscode';
import { runInteractively } from '../editor/ui/notify';
import {
  messageWithHint,
  toOpsError,
  type Disposable,
  type Freshness,
  type Feed,
  type OpsError,
} from '../ops';
import type { Branch, TreeNode } from './node';
import { tooltip } from '../editor/ui/tooltip';

const FIRST_PAGE = 200;
const NEXT_PAGE = 500;

/** A branch that must read something before it can follow it. A failure is shown in its place. */
export function loadingBranch(
  changed: () => void,
  load: (signal: AbortSignal) => Promise<Branch>,
): Branch {
  const disposed = new AbortController();
  let branch: Branch | undefined;
  const settle = (loaded: Branch) => {
    branch = loaded;
    if (disposed.signal.aborted) loaded.dispose();
    else changed();
  };
  load(disposed.signal).then(settle, (error: unknown) =>
    settle(fixedBranch(errorNodes(toOpsError(error)))),
  );
  return {
    children: () => branch?.children(),
    dispose: () => {
      disposed.abort();
      branch?.dispose();
    },
  };
}

export function fixedBranch(nodes: readonly TreeNode[]): Branch {
  return branchOf(() => nodes);
}

export function branchOf(children: Branch['children'], ...held: Disposable[]): Branch {
  return {
    children,
    dispose: () => {
      for (const each of held) each.dispose();
    },
  };
}

/** The rows of a feed, below a row that says so if it is not live. */
export function withFeedState(feed: Feed<unknown>, rows: () => TreeNode[]): TreeNode[] | undefined {
  const { state, error } = feed;
  if (state === 'loading' && feed.items.size === 0) return undefined;
  if (!error) return rows();
  return state === 'failed' ? errorNodes(error) : [staleNode(error), ...rows()];
}

const HEADLINES: Partial<Record<OpsError['code'], string>> = {
  Forbidden: 'Forbidden',
  Unauthorized: 'Not signed in',
  Unreachable: 'Unreachable',
  InvalidConfig: 'Invalid configuration',
  Timeout: 'No answer',
};

const tryAgain = (): TreeNode => ({
  key: '!retry',
  label: 'Try Again',
  icon: new vscode.ThemeIcon('refresh'),
  activate: () => runInteractively('refresh'),
});

/** The cause, in the place of the rows that could not be read. */
export function errorNodes(error: OpsError): TreeNode[] {
  return error.code === 'Forbidden' ? [errorNode(error)] : [errorNode(error), tryAgain()];
}

export function errorNode(error: OpsError): TreeNode {
  const { code, cluster } = error;
  const isForbidden = code === 'Forbidden';
  const canCheck = cluster && !isForbidden && code in HEADLINES;
  return {
    key: '!error',
    label: HEADLINES[code] ?? 'Failed',
    description: error.message,
    icon: isForbidden
      ? new vscode.ThemeIcon('lock')
      : new vscode.ThemeIcon('error', new vscode.ThemeColor('list.errorForeground')),
    tooltip: () =>
      tooltip(
        messageWithHint(error),
        canCheck ? [['Click', 'Check the connection step by step']] : [],
      ),
    activate: canCheck ? () => runInteractively('checkConnection', { cluster }) : undefined,
  };
}

/** The row above rows that are not current. */
export function freshnessNodes(freshness: Freshness | undefined): TreeNode[] {
  if (!freshness || freshness.state === 'live') return [];
  return [(freshness.state === 'stale' ? staleNode : errorNode)(freshness.reason)];
}

function staleNode(error: OpsError): TreeNode {
  return {
    key: '!stale',
    label: 'Stale, reconnecting…',
    description: error.message,
    icon: new vscode.ThemeIcon('debug-disconnect', new vscode.ThemeColor('list.warningForeground')),
    tooltip: () => tooltip(`These rows are the last known state. ${messageWithHint(error)}`),
  };
}

export function noteNode(label: string): TreeNode {
  return { key: '!note', label: '', description: label };
}

/** Shows the start of a long list, and a row that says how much more there is. */
export class Pager {
  #shown = FIRST_PAGE;

  constructor(private readonly changed: () => void) {}

  /** `wanted` picks an item that is shown even if it lies beyond the last page. */
  page<T>(
    items: readonly T[],
    toNode: (item: T) => TreeNode,
    wanted?: (item: T) => boolean,
  ): TreeNode[] {
    const nodes = items.filter((item, index) => index < this.#shown || wanted?.(item)).map(toNode);
    if (nodes.length === items.length) return nodes;
    const more: TreeNode = {
      key: '!more',
      label: 'Show More',
      description: `${nodes.length.toLocaleString('en-US')} of ${items.length.toLocaleString('en-US')} shown`,
      icon: new vscode.ThemeIcon('ellipsis'),
      activate: () => {
        this.#shown += NEXT_PAGE;
        this.changed();
      },
    };
    return [...nodes, more];
  }
}
