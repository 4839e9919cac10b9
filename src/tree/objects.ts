import * as vscode from 'vscode';
import { healthIcon } from '../editor/ui/health-icon';
import {
  briefPodName,
  CRON_JOB,
  freshnessOf,
  fieldEquals,
  hasRelations,
  isAmong,
  JOB,
  namedKey,
  NODE,
  pluralTitle,
  POD,
  POD_SELECTING_KINDS,
  podSelectorOf,
  qualifiedName,
  requireObject,
  rowOf,
  rowView,
  sameKind,
  stateWord,
  summarise,
  Verdicts,
  WorkloadPods,
  type Ref,
  type Resource,
  type Row,
  type Subscription,
  type TypeRef,
} from '../ops';
import { branchOf, loadingBranch, noteNode, Pager, withFeedState } from './branches';
import { containersBranch } from './containers';
import { Filters } from './filters';
import { kindIcon } from './icons';
import type { Branch, TreeNode } from './node';
import { objectTooltip } from './object-tooltip';
import { relativesBranch } from './relatives';
import type { Listing, TreeScope } from './scope';
import { traitsOf, type RowState } from './traits';

/** So many letters leave room for a pod's status in a sidebar of the default width. */
const BRIEF_NAME = 14;

export interface Narrowing {
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
  readonly keep?: (row: Row) => boolean;
  readonly whenEmpty?: string;
}

/** The live rows of one kind, in the order of `kubectl get`. */
export function objectsBranch(
  scope: TreeScope,
  listing: Listing,
  narrowing: Narrowing,
  changed: () => void,
): Branch {
  const { resource, namespace } = listing;
  const { labelSelector, fieldSelector } = narrowing;
  const selection = { type: resource, namespace, labelSelector, fieldSelector };
  const subscription = scope.cluster.store.subscribeAs(rowView, selection, changed);
  return rowsBranch(scope, listing, subscription, narrowing, changed);
}

function rowsBranch(
  scope: TreeScope,
  listing: Listing,
  subscription: Subscription<Row>,
  narrowing: Narrowing,
  changed: () => void,
): Branch {
  const { resource, namespace } = listing;
  const verdicts = new Verdicts(scope.cluster, changed, { isAcrossNamespaces: !namespace });
  const { keep, whenEmpty = `No ${pluralTitle(resource)}` } = narrowing;
  const pager = new Pager(changed);
  const filters = scope.services.use(Filters);
  const isRevealed = ({ metadata: { namespace, name } }: Row) =>
    filters.isRevealed({ cluster: scope.cluster.key, type: resource, namespace, name });
  // A change replaces its row, so every other row keeps its node.
  const nodes = new WeakMap<Row, TreeNode>();
  const nodeOf = (row: Row) => {
    const node = nodes.get(row) ?? objectNode(scope, listing, row);
    nodes.set(row, node);
    return node;
  };
  const rows = () => {
    const { feed } = subscription;
    const kept = [...feed.items]
      .filter(([, row]) => !keep || keep(row))
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([, row]) => row);
    if (kept.length === 0) return [noteNode(feed.state === 'loading' ? 'Searching…' : whenEmpty)];
    const freshness = freshnessOf([feed]);
    return pager.page(kept, (row) => nodeOf(verdicts.of(resource, row, freshness)), isRevealed);
  };
  // A row that is being revealed may be on a page that has not arrived.
  const mayYetCome = () => subscription.feed.state === 'loading' && filters.isRevealing;
  return branchOf(
    () => (mayYetCome() ? undefined : withFeedState(subscription.feed, rows)),
    subscription,
    verdicts,
  );
}

export function objectNode(
  scope: TreeScope,
  { resource, namespace: listed, isBelowOwner }: Listing,
  row: Row,
): TreeNode {
  const { name, namespace } = row.metadata;
  const { apiVersion, kind } = resource;
  const ref = { cluster: scope.cluster.alias, apiVersion, kind, namespace, name };
  const expand = childrenOf(resource);
  const needsRoom = isBelowOwner || statesOf(row).includes('unready');
  return {
    key: qualifiedName(ref),
    label: sameKind(resource, POD) ? briefPodName(row, needsRoom ? BRIEF_NAME : Infinity) : name,
    wholeLabel: name,
    description: [summarise(row), namespace !== listed && namespace].filter(Boolean).join(' · '),
    icon: row.health ? healthIcon(row.health.state) : kindIcon(resource),
    spoken: row.health && stateWord(row.health),
    traits: traitsOf(['object'], [scope.protection, ...statesOf(row)], resource),
    subject: { cluster: scope.cluster.key, type: resource, namespace, name },
    command: resource.verbs.includes('get') ? 'kubeops.open' : undefined,
    tooltip: () => objectTooltip(scope.cluster, ref, row),
    expand: expand && ((changed) => expand(scope, ref, changed)),
  };
}

export function statesOf({ health, states }: Row): readonly RowState[] {
  return health && !['ready', 'unknown'].includes(health.state) ? [...states, 'unready'] : states;
}

type Expander = (scope: TreeScope, ref: Ref, changed: () => void) => Branch;

function childrenOf(resource: Resource): Expander | undefined {
  if (sameKind(resource, POD)) return containersBranch;
  if (sameKind(resource, NODE)) return podsOfNode;
  if (sameKind(resource, CRON_JOB)) return withRelated(jobsOfCronJob);
  if (isAmong(resource, POD_SELECTING_KINDS)) return withRelated(selectedPods);
  return hasRelations(resource) ? relatives : undefined;
}

const relatives: Expander = (scope, ref, changed) =>
  relativesBranch(scope, ref, namedNode, changed);

/** A folder, so that the lists behind it are read only for someone who asks. */
function withRelated(expand: Expander): Expander {
  return (scope, ref, changed) => {
    const branch = expand(scope, ref, changed);
    const folder: TreeNode = {
      key: '!related',
      label: 'Related',
      icon: new vscode.ThemeIcon('references'),
      expand: (changed) => relatives(scope, ref, changed),
    };
    return branchOf(() => branch.children()?.concat(folder), branch);
  };
}

/** The row of an object among those of other kinds. Null is one that does not exist, and undefined one that was not read. */
export function namedNode(
  scope: TreeScope,
  ref: Omit<Ref, 'cluster'>,
  judged: Row | null | undefined,
): TreeNode {
  const { namespace, name } = ref;
  const resource = scope.cluster.discovery.known.find((each) => sameKind(each, ref));
  const named = { key: namedKey(ref), label: name, description: ref.kind };
  if (!resource || judged === null)
    return { ...named, icon: new vscode.ThemeIcon('circle-large-outline') };
  const row =
    judged ??
    rowOf({ apiVersion: resource.apiVersion, kind: ref.kind, metadata: { namespace, name } });
  return { ...objectNode(scope, { resource, namespace }, row), ...named };
}

const podsOfNode: Expander = (scope, { name }, changed) =>
  related(scope, POD, undefined, { fieldSelector: fieldEquals('spec.nodeName', name) }, changed);

const jobsOfCronJob: Expander = (scope, { kind, name, namespace }, changed) => {
  const keep = ({ controller }: Row) => controller?.kind === kind && controller.name === name;
  return related(scope, JOB, namespace, { keep }, changed);
};

const selectedPods: Expander = (scope, ref, changed) =>
  loadingBranch(changed, async (signal) => {
    const { cluster } = scope;
    const resource = await cluster.discovery.require(POD, signal);
    const pods = new WorkloadPods(cluster, await requireObject(cluster, ref, signal), rowView);
    pods.onDidChange(changed);
    const listing = { resource, namespace: ref.namespace, isBelowOwner: true };
    const branch = rowsBranch(scope, listing, pods, {}, changed);
    const hasNoSelector = () => pods.subject && !podSelectorOf(pods.subject);
    return branchOf(
      () => (hasNoSelector() ? [noteNode('It has no selector')] : branch.children()),
      branch,
    );
  });

function related(
  scope: TreeScope,
  type: TypeRef,
  namespace: string | undefined,
  narrowing: Narrowing,
  changed: () => void,
): Branch {
  return loadingBranch(changed, async (signal) => {
    const resource = await scope.cluster.discovery.require(type, signal);
    return objectsBranch(scope, { resource, namespace }, narrowing, changed);
  });
}
