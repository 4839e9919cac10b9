import * as vscode from 'vscode';
import { Attention } from '../editor/health/attention';
import {
  groupKind,
  isEveryday,
  NODE,
  pluralTitle,
  RELEASE,
  sameKind,
  sortKinds,
  type Resource,
  type Row,
} from '../ops';
import { branchOf } from './branches';
import { Filters, matchesName, selectorsOf } from './filters';
import { kindIcon } from './icons';
import type { Branch, TreeNode } from './node';
import { objectsBranch } from './objects';
import { withProblemCount } from './problem-counts';
import { releasesFolder } from './releases';
import type { Listing, TreeScope } from './scope';
import { tooltip } from '../editor/ui/tooltip';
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
export function namespaceBranch(scope: TreeScope, namespace: string, changed: () => void): Branch {
  const others = (kinds: Resource[]) => groupNodes(scope, kinds, namespace);
  return kindsBranch(scope, namespace, changed, (kinds) => [
    ...kinds.filter(isEveryday).map((resource) => kindNode(scope, { resource, namespace })),
    withProblemCount(
      releasesFolder(scope, namespace),
      scope,
      (place) => place.namespace === namespace && place.kind === groupKind(RELEASE),
    ),
    counted(
      folder(OTHER_KINDS, 'Other Kinds', (changed) =>
        kindsBranch(scope, namespace, changed, others),
      ),
      scope,
      namespace,
      kinds.filter((each) => !isEveryday(each)),
    ),
  ]);
}

/** Nodes, and a folder for the other cluster-scoped kinds. */
export function clusterScopedNodes(scope: TreeScope): TreeNode[] {
  const nodes = scope.cluster.discovery.known.filter((resource) => sameKind(resource, NODE));
  const rest = (kinds: Resource[]) => [
    ...kinds
      .filter((each) => isEveryday(each) && !sameKind(each, NODE))
      .map((resource) => kindNode(scope, { resource })),
    ...groupNodes(scope, kinds, undefined),
  ];
  return [
    ...nodes.map((resource) => kindNode(scope, { resource })),
    withProblemCount(
      folder(CLUSTER_KINDS, 'Cluster Resources', (changed) =>
        kindsBranch(scope, undefined, changed, rest),
      ),
      scope,
      ({ kind, namespace }) => !namespace && kind !== NODE.kind,
    ),
  ];
}

/** Follows the kinds that can be listed in `namespace`, or without one, the cluster-scoped ones. */
function kindsBranch(
  scope: TreeScope,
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
    scope.services.use(Filters).onDidChange(changed),
    scope.services.use(Attention).onDidChange(changed),
  );
}

function groupNodes(
  scope: TreeScope,
  kinds: readonly Resource[],
  namespace: string | undefined,
): TreeNode[] {
  const groups = new Set(kinds.filter((each) => !isEveryday(each)).map(({ group }) => group));
  const isIn = (group: string) => (each: Resource) => each.group === group && !isEveryday(each);
  const members = (group: string) => (kinds: Resource[]) =>
    kinds.filter(isIn(group)).map((resource) => kindNode(scope, { resource, namespace }));
  const unavailable = scope.cluster.discovery.unavailable.map((apiVersion) => ({
    key: `unavailable:${apiVersion}`,
    label: apiVersion,
    description: 'is not answering',
    icon: new vscode.ThemeIcon('warning'),
  }));
  return [
    ...[...groups].sort().map((group) =>
      counted(
        folder(groupKey(group), group || 'core', (changed) =>
          kindsBranch(scope, namespace, changed, members(group)),
        ),
        scope,
        namespace,
        kinds.filter(isIn(group)),
      ),
    ),
    ...unavailable,
  ];
}

function counted(
  node: TreeNode,
  scope: TreeScope,
  namespace: string | undefined,
  kinds: readonly Resource[],
): TreeNode {
  return withProblemCount(
    node,
    scope,
    (place) =>
      place.namespace === namespace && kinds.some((each) => groupKind(each) === place.kind),
  );
}

function folder(key: string, label: string, expand: TreeNode['expand']): TreeNode {
  return { key, label, icon: new vscode.ThemeIcon('folder-library'), expand };
}

function kindNode(scope: TreeScope, listing: Listing): TreeNode {
  const { resource, namespace } = listing;
  const subject = { cluster: scope.cluster.key, type: resource, namespace };
  const filter = scope.services.use(Filters).get(subject);
  const narrowing = {
    ...selectorsOf(filter),
    keep: ({ metadata: { name } }: Row) =>
      matchesName(filter, name) || scope.services.use(Filters).isRevealed({ ...subject, name }),
    whenEmpty: filter && 'Nothing matches the filter',
  };
  const node: TreeNode = {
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
  return counted(node, scope, namespace, [resource]);
}
