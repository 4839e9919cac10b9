import * as vscode from 'vscode';
import { FavouriteNamespaces, namedNamespaces } from '../editor/connection/namespaces';
import { runInteractively } from '../editor/ui/notify';
import { followNamespaces, NAMESPACE, sameKind, type Row } from '../ops';
import { branchOf, Pager, withFeedState } from './branches';
import { Filters, matchesName, selectorsOf } from './filters';
import { kindIcon } from './icons';
import { namespaceBranch } from './kinds';
import type { Branch, TreeNode } from './node';
import { statesOf } from './objects';
import { withProblemCount } from './problem-counts';
import type { TreeScope } from './scope';
import { tooltip } from '../editor/ui/tooltip';
import { traitsOf } from './traits';

export const namespaceKey = (name: string) => `namespace:${name}`;

/** A cluster's namespaces, favourites first. Where they cannot be listed, those known by name. */
export function namespacesBranch(scope: TreeScope, changed: () => void): Branch {
  const { cluster, services } = scope;
  const filters = services.use(Filters);
  const favourites = services.use(FavouriteNamespaces);
  const filter = filters.get({ cluster: cluster.key });
  const pager = new Pager(changed);
  const toNodes = (names: Iterable<string>, rows?: ReadonlyMap<string, Row>) => {
    const starred = new Set(favourites.of(cluster.alias));
    const isRevealed = (name: string) => filters.isRevealedNamespace(cluster.key, name);
    const sorted = [...names]
      .filter((name) => matchesName(filter, name) || isRevealed(name))
      .sort((a, b) => Number(starred.has(b)) - Number(starred.has(a)) || (a < b ? -1 : 1));
    return pager.page(
      sorted,
      (name) =>
        withProblemCount(
          namespaceNode(scope, name, starred.has(name), rows?.get(name)),
          scope,
          ({ namespace }) => namespace === name,
        ),
      isRevealed,
    );
  };
  const named = () => toNodes(namedNamespaces(services, cluster));
  if (cluster.connection.namespaces.length > 0)
    return branchOf(named, favourites.onDidChange(changed));

  const subscription = followNamespaces(cluster, selectorsOf(filter), changed);
  const children = () => {
    const { feed } = subscription;
    return feed.state === 'failed' && feed.error?.code === 'Forbidden'
      ? [...named(), addNamespaceNode(scope)]
      : withFeedState(feed, () => toNodes(feed.items.keys(), feed.items));
  };
  return branchOf(children, subscription, favourites.onDidChange(changed));
}

function namespaceNode(scope: TreeScope, name: string, favourite: boolean, row?: Row): TreeNode {
  const { cluster, protection } = scope;
  const resource = cluster.discovery.known.find((each) => sameKind(each, NAMESPACE));
  const states = [protection, ...(row ? statesOf(row) : [])];
  const trouble = row?.health && row.health.state !== 'ready' ? row.health : undefined;
  return {
    key: namespaceKey(name),
    label: name,
    description: trouble?.state,
    icon: favourite ? new vscode.ThemeIcon('star-full') : kindIcon(NAMESPACE),
    spoken: favourite ? 'favourite namespace' : 'namespace',
    traits: traitsOf(
      ['namespace', 'object'],
      favourite ? [...states, 'favourite'] : states,
      resource,
    ),
    subject: { cluster: cluster.key, type: NAMESPACE, namespace: name, name },
    tooltip: () => tooltip(`Namespace ${name} on ${cluster.alias}`, [['Health', trouble?.reason]]),
    expand: (changed) => namespaceBranch(scope, name, changed),
  };
}

function addNamespaceNode({ cluster }: TreeScope): TreeNode {
  return {
    key: '!add',
    label: 'Add Namespace…',
    description: 'you are not allowed to list them',
    icon: new vscode.ThemeIcon('add'),
    activate: () => runInteractively('addFavourite', { cluster: cluster.key }),
  };
}
