import * as vscode from 'vscode';
import { healthIcon } from '../editor/ui/health-icon';
import { tooltip } from '../editor/ui/tooltip';
import {
  age,
  hasCode,
  healthOfRelease,
  latestRevisions,
  LiveLookup,
  Verdicts,
  NewestRecords,
  objectsOfRelease,
  readRecord,
  RECORD_TYPES,
  recordSelection,
  refOf,
  RELEASE,
  revisionView,
  summaryOfRelease,
  type LookupSnapshot,
  type RecordReading,
  type ReleaseRevision,
  type LookupResult,
} from '../ops';
import {
  branchOf,
  freshnessNodes,
  loadingBranch,
  noteNode,
  Pager,
  withFeedState,
} from './branches';
import type { Branch, TreeNode } from './node';
import { namedNode } from './objects';
import type { TreeScope } from './scope';
import { traitsOf } from './traits';

export function releasesFolder(scope: TreeScope, namespace: string): TreeNode {
  return {
    key: '!releases',
    label: 'Helm Releases',
    icon: new vscode.ThemeIcon('package'),
    tooltip: () => tooltip(`Helm releases in ${namespace}`),
    expand: (changed) => releasesBranch(scope, namespace, changed),
  };
}

/** Only the records' labels are followed. The newest of each release is read once, for its chart. */
function releasesBranch(scope: TreeScope, namespace: string, changed: () => void): Branch {
  const { cluster } = scope;
  const pager = new Pager(changed);
  const subscriptions = RECORD_TYPES.map((type) =>
    cluster.store.subscribeAs(revisionView, recordSelection(type, { namespace }), changed),
  );
  let isShown = true;
  const onRead = () => isShown && changed();
  const records = NewestRecords.of(cluster);
  const children = () => {
    const feeds = subscriptions.map(({ feed }) => feed);
    const latest = latestRevisions(feeds.flatMap(({ items }) => [...items.values()]));
    const [inSecrets] = feeds;
    if (!inSecrets || feeds.some(({ state }) => state === 'loading')) return undefined;
    const rows = () =>
      latest.length > 0
        ? pager.page(latest, (each) => releaseNode(scope, each, records.look(each, onRead)))
        : [noteNode('No releases')];
    return latest.length > 0 && hasCode(inSecrets.error, 'Forbidden')
      ? rows()
      : withFeedState(inSecrets, rows);
  };
  return branchOf(children, ...subscriptions, { dispose: () => (isShown = false) });
}

function releaseNode(scope: TreeScope, latest: ReleaseRevision, reading: RecordReading): TreeNode {
  const summary = reading.state === 'read' ? reading.summary : summaryOfRelease(latest);
  const isDamaged = reading.state === 'damaged';
  const { name, namespace, status, revision, chart, version, appVersion, updated } = summary;
  const charted = chart && `${chart} ${version}`;
  return {
    key: name,
    label: name,
    description: [isDamaged ? 'damaged' : status, charted, `revision ${revision}`]
      .filter(Boolean)
      .join(' · '),
    icon: healthIcon(isDamaged ? 'failed' : healthOfRelease(latest).state),
    traits: traitsOf(['release'], [scope.protection]),
    subject: { cluster: scope.cluster.key, type: RELEASE, namespace, name },
    tooltip: () =>
      tooltip(`Helm release ${namespace}/${name} on ${scope.cluster.alias}`, [
        ['Problem', isDamaged ? 'Its newest record cannot be read. Roll it back.' : undefined],
        ['Chart', charted],
        ['App version', appVersion],
        ['Updated', `${age(updated)} ago`],
      ]),
    expand: (changed) => objectsBranch(scope, latest, changed),
    branchVersion: `${revision} ${String(isDamaged)}`,
  };
}

function objectsBranch(scope: TreeScope, revision: ReleaseRevision, changed: () => void): Branch {
  const { cluster } = scope;
  return loadingBranch(changed, async (signal) => {
    const objects = await objectsOfRelease(
      cluster,
      await readRecord(cluster, revision, signal),
      signal,
    );
    const refs = objects.map((object) => refOf(cluster.alias, object));
    const [live, pager] = [new LiveLookup(cluster, changed), new Pager(changed)];
    const verdicts = new Verdicts(cluster, changed);
    let looked: LookupSnapshot<LookupResult[]> | undefined;
    const rows = () => {
      looked = live.look((lookup) => refs.map(lookup.each(refs))) ?? looked;
      const objects = new Map(refs.map((ref, index) => [ref, looked?.found[index]]));
      const nodes = pager.page(refs, (ref) => {
        const object = objects.get(ref);
        const node = namedNode(scope, ref, object && verdicts.ofObject(object, looked?.freshness));
        return object === null ? { ...node, description: `missing · ${ref.kind}` } : node;
      });
      return [...freshnessNodes(looked?.freshness), ...nodes];
    };
    return branchOf(
      () => (refs.length > 0 ? rows() : [noteNode('It has no objects')]),
      live,
      verdicts,
    );
  });
}
