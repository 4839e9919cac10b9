import * as vscode from 'vscode';
import {
  groupKind,
  isEveryday,
  NODE,
  pluralTitle,
  sameKind,
  sortKinds,
  type Resource,
  type Row,
} from '../ops';
import { branchOf } from './branches';
import { labelSelectorOf, matchesName } from './filters';
import { kindIcon } from './icons';
import type { Branch, TreeNode } from './node';
import { objectsBranch } from './objects';
import type { Listing, Scope } from './scope';
import { tooltip } from './tooltip';
import { traitsOf } from './traits';

const OTHER_KINDS = '!other';
const CLUSTER_KINDS = '!cluster';
const groupKey = (group: string) => `group:${group}`;

/** The keys that lead from a namespace's row, or a cluster's, to a kind's. */
export function pathToKind(resource: Resource): string[] {
  const key = groupKind(resource);
  const inGroup = [groupKey(resource.group), key];
  if (resource.namespaced) return isEveryday(resource) ? [key] : [OTHER_KINDS, ...inGroup];
  if (sameKind(resource, NODE)) return [key];
  return [CLUSTER_KINDS, ...(isEveryday(resource) ? [key] : inGroup)];
}

/** The everyday kinds of a namespace, and a folder for the rest. */
export function namespaceBranch(scope: Scope, namespace: string, changed: () => void): Branch {
  const others = (kinds: Resource[]) => groupNodes(scope, kinds, namespace);
  return kindsBranch(scope, namespace, changed, (kinds) => [
    ...kinds.filter(isEveryday).map((resource) => kindNode(scope, { resource, namespace })),
    folder(OTHER_KINDS, 'Other Kinds', (changed) => kindsBranch(scope, namespace, changed, others)),
  ]);
}

/** Nodes, and a folder for the other cluster-scoped kinds. */
export function clusterScopedNodes(scope: Scope): TreeNode[] {
  const nodes = scope.cluster.discovery.known.filter((resource) => sameKind(resource, NODE));
  const rest = (kinds: Resource[]) => [
    ...kinds
      .filter((each) => isEveryday(each) && !sameKind(each, NODE))
      .map((resource) => kindNode(scope, { resource })),
    ...groupNodes(scope, kinds, undefined),
  ];
  return [
    ...nodes.map((resource) => kindNode(scope, { resource })),
    folder(CLUSTER_KINDS, 'Cluster Resources', (changed) =>
      kindsBranch(scope, undefined, changed, rest),
    ),
  ];
}

/** Follows the kinds that can be listed in `namespace`, or without one, the cluster-scoped ones. */
function kindsBranch(
  scope: Scope,
  namespace: string | undefined,
  changed: () => void,
  toNodes: (kinds: Resource[]) => TreeNode[],
): Branch {
  const { discovery } = scope.cluster;
  const fits = ({ namespaced, verbs }: Resource) =>
    namespaced === (namespace !== undefined) && verbs.includes('list');
  return branchOf(
    () => toNodes(sortKinds(discovery.known.filter(fits))),
    discovery.onDidChange(changed),
    scope.filters.onDidChange(changed),
  );
}

function groupNodes(
  scope: Scope,
  kinds: readonly Resource[],
  namespace: string | undefined,
): TreeNode[] {
  const groups = new Set(kinds.filter((each) => !isEveryday(each)).map(({ group }) => group));
  const members = (group: string) => (kinds: Resource[]) =>
    kinds
      .filter((each) => each.group === group && !isEveryday(each))
      .map((resource) => kindNode(scope, { resource, namespace }));
  const unavailable = scope.cluster.discovery.unavailable.map((apiVersion) => ({
    key: `unavailable:${apiVersion}`,
    label: apiVersion,
    description: 'is not answering',
    icon: new vscode.ThemeIcon('warning'),
  }));
  return [
    ...[...groups]
      .sort()
      .map((group) =>
        folder(groupKey(group), group || 'core', (changed) =>
          kindsBranch(scope, namespace, changed, members(group)),
        ),
      ),
    ...unavailable,
  ];
}

function folder(key: string, label: string, expand: TreeNode['expand']): TreeNode {
  return { key, label, icon: new vscode.ThemeIcon('folder-library'), expand };
}

function kindNode(scope: Scope, listing: Listing): TreeNode {
  const { resource, namespace } = listing;
  const subject = { cluster: scope.cluster.key, type: resource, namespace };
  const filter = scope.filters.get(subject);
  const narrowing = {
    labelSelector: labelSelectorOf(filter),
    keep: ({ metadata: { name } }: Row) =>
      matchesName(filter, name) || scope.filters.isRevealed({ ...subject, name }),
    whenEmpty: filter && 'Nothing matches the filter',
  };
  return {
    key: groupKind(resource),
    label: pluralTitle(resource),
    description: filter && `filter: ${filter}`,
    icon: kindIcon(resource),
    traits: traitsOf(
      ['kind'],
      filter ? [scope.protection, 'filtered'] : [scope.protection],
      resource,
    ),
    subject,
    tooltip: () =>
      tooltip(resource.kind, [
        ['API version', resource.apiVersion],
        ['Short names', resource.shortNames.join(', ')],
      ]),
    expand: (changed) => objectsBranch(scope, listing, narrowing, changed),
    branchVersion: `${resource.apiVersion} ${filter ?? ''}`,
  };
}
