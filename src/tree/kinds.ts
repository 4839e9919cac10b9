import * as vscode from 'vscode';
import { Attention } from '../editor/health/attention';
import {
  groupKind,
  isEveryday,
  NODE,
  ObjectCounts,
  pluralTitle,
  RECORD_TYPES,
  recordSelection,
  RELEASE,
  RESOURCE_QUOTA,
  sameKind,
  sortKinds,
  type ObjectCount,
  type Resource,
  type Row,
} from '../ops';
import { branchOf } from './branches';
import { dimmed } from './dimming';
import { Filters, matchesName, selectorsOf } from './filters';
import { kindIcon } from './icons';
import type { Branch, TreeNode } from './node';
import { objectsBranch } from './objects';
import { onDidChangePins, pinnedAmong, pinnedNames } from './pinned-kinds';
import { withProblemCount } from './problem-counts';
import { releasesFolder } from './releases';
import type { Listing, TreeScope } from './scope';
import { tooltip } from '../editor/ui/tooltip';
import { traitsOf, type RowState } from './traits';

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

/** The kinds below one row, and how many objects each has. */
interface Shelf {
  readonly kinds: readonly Resource[];
  readonly namespace?: string;
  readonly counts?: ObjectCounts;
}

/** The pinned and the everyday kinds of a namespace, and a folder for the rest. */
export function namespaceBranch(scope: TreeScope, namespace: string, changed: () => void): Branch {
  return kindsBranch(scope, namespace, changed, (shelf) => {
    const { kinds, counts } = shelf;
    // A quota decides what can run here, so it gets a row wherever there is one.
    const quotas = kinds.filter(
      (type) => sameKind(type, RESOURCE_QUOTA) && counts?.of({ type, namespace })?.amount,
    );
    const records = RECORD_TYPES.map((type) => counts?.of(recordSelection(type, { namespace })));
    const releases = withProblemCount(
      releasesFolder(scope, namespace),
      scope,
      (place) => place.namespace === namespace && place.kind === groupKind(RELEASE),
    );
    return [
      ...kindNodes(scope, shelf, [...pinnedAmong(kinds), ...kinds.filter(isEveryday), ...quotas]),
      records.every(isNone) ? dimmed(releases) : releases,
      withProblemsOf(
        folder(OTHER_KINDS, 'Other Kinds', (changed) =>
          kindsBranch(scope, namespace, changed, () => groupNodes(scope, namespace)),
        ),
        scope,
        namespace,
        kinds.filter((each) => !isEveryday(each)),
      ),
    ];
  });
}

/** Nodes and the pinned cluster-scoped kinds, and a folder for the rest. */
export function clusterScopedNodes(scope: TreeScope): TreeNode[] {
  const kinds = listableKinds(scope, undefined);
  const isNode = (resource: Resource) => sameKind(resource, NODE);
  const rest = (shelf: Shelf) => [
    ...kindNodes(
      scope,
      shelf,
      shelf.kinds.filter((each) => isEveryday(each) && !isNode(each)),
    ),
    ...groupNodes(scope, undefined),
  ];
  return [
    ...kindNodes(scope, { kinds }, [...kinds.filter(isNode), ...pinnedAmong(kinds)]),
    withProblemCount(
      folder(CLUSTER_KINDS, 'Cluster Resources', (changed) =>
        kindsBranch(scope, undefined, changed, rest),
      ),
      scope,
      ({ kind, namespace }) => !namespace && kind !== NODE.kind,
    ),
  ];
}

/** Those of a namespace, or without one, the cluster-scoped ones. */
function listableKinds({ cluster }: TreeScope, namespace: string | undefined): Resource[] {
  const fits = ({ namespaced, verbs }: Resource) =>
    namespaced === (namespace !== undefined) && verbs.includes('list');
  return sortKinds(cluster.discovery.known.filter(fits));
}

function kindsBranch(
  scope: TreeScope,
  namespace: string | undefined,
  changed: () => void,
  toNodes: (shelf: Shelf) => TreeNode[],
): Branch {
  const { cluster, services } = scope;
  const counts = new ObjectCounts(cluster, changed);
  return branchOf(
    () => toNodes({ kinds: listableKinds(scope, namespace), namespace, counts }),
    counts,
    services.journal.follow(() => counts.recountSoon()),
    cluster.discovery.onDidChange(changed),
    onDidChangePins(changed),
    services.use(Filters).onDidChange(changed),
    services.use(Attention).onDidChange(changed),
  );
}

function groupNodes(scope: TreeScope, namespace: string | undefined): TreeNode[] {
  const kinds = listableKinds(scope, namespace);
  const groups = new Set(kinds.filter((each) => !isEveryday(each)).map(({ group }) => group));
  const isIn = (group: string) => (each: Resource) => each.group === group && !isEveryday(each);
  const members = (group: string) => (shelf: Shelf) =>
    kindNodes(scope, shelf, shelf.kinds.filter(isIn(group)));
  const unavailable = scope.cluster.discovery.unavailable.map((apiVersion) => ({
    key: `unavailable:${apiVersion}`,
    label: apiVersion,
    description: 'is not answering',
    icon: new vscode.ThemeIcon('warning'),
  }));
  return [
    ...[...groups].sort().map((group) =>
      withProblemsOf(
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

function withProblemsOf(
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

const isNone = (count: ObjectCount | undefined) => count?.amount === 0 && !count.isPartial;

/** Each kind once. */
function kindNodes(scope: TreeScope, shelf: Shelf, kinds: readonly Resource[]): TreeNode[] {
  return [...new Set(kinds)].map((resource) => {
    const { namespace, counts } = shelf;
    const plain = kindNode(scope, { resource, namespace }, counts);
    const node = withProblemsOf(plain, scope, namespace, [resource]);
    const count = counts?.of({ type: resource, namespace });
    const amount = count && count.amount.toLocaleString('en-US') + (count.isPartial ? '+' : '');
    return {
      ...(isNone(count) ? dimmed(node) : node),
      description: [amount, node.description].filter(Boolean).join(' · '),
    };
  });
}

function kindNode(scope: TreeScope, listing: Listing, counts?: ObjectCounts): TreeNode {
  const { resource, namespace } = listing;
  const subject = { cluster: scope.cluster.key, type: resource, namespace };
  const filter = scope.services.use(Filters).get(subject);
  const narrowing = {
    ...selectorsOf(filter),
    keep: ({ metadata: { name } }: Row) =>
      matchesName(filter, name) || scope.services.use(Filters).isRevealed({ ...subject, name }),
    whenEmpty: filter && 'Nothing matches the filter',
  };
  const states: RowState[] = [scope.protection];
  if (filter) states.push('filtered');
  if (pinnedNames().includes(groupKind(resource))) states.push('pinned');
  return {
    key: groupKind(resource),
    label: pluralTitle(resource),
    description: filter && `filter: ${filter}`,
    icon: kindIcon(resource),
    traits: traitsOf(['kind'], states, resource),
    subject,
    tooltip: () =>
      tooltip(resource.kind, [
        ['API version', resource.apiVersion],
        ['Short names', resource.shortNames.join(', ')],
      ]),
    expand: (changed) => {
      const rows = objectsBranch(scope, listing, narrowing, changed);
      const isWhole = !narrowing.labelSelector && !narrowing.fieldSelector;
      const counting = isWhole && counts ? [counts.follow({ type: resource, namespace })] : [];
      return branchOf(() => rows.children(), rows, ...counting);
    },
    branchVersion: `${resource.apiVersion} ${filter ?? ''}`,
  };
}
