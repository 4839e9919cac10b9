// What happened to an object, or in a namespace, from all that the cluster still shows of it.
import { namedKey, type Lookup } from '../cluster';
import {
  CONFIG_MAP,
  count,
  CRON_JOB,
  groupBy,
  HPA,
  INGRESS,
  isKind,
  JOB,
  KINDS_WITH_HISTORY,
  CONTROLLER_REVISION,
  controllerOf,
  isAmong,
  POD,
  PVC,
  refOf,
  releaseRef,
  REPLICA_SET,
  SECRET,
  SERVICE,
  recordSelector,
  type KubeObject,
  type Pod,
  type Ref,
  type TypeRef,
} from '../model';
import { eventsAround, eventsIn, type Happening } from './happenings';
import { revisionsOf } from './latest-changes';
import { descendantsOf, managerOf } from './ownership';
import { objectsUsedBy } from './relatives';
import { revisionLog, type RevisionEdit } from './revision-log';
import { writesTo, type Edit } from './writes';

export type TimelineSource = 'event' | 'revision' | 'fields' | 'container' | 'helm' | 'journal';

export interface TimelineEntry extends Happening {
  readonly source: TimelineSource;
  /** Of a revision: its pod template, and the one before. */
  readonly revision?: RevisionEdit;
  readonly changeId?: string;
}

/** One commit of the journal, with the objects that it changed. */
export interface OwnChange extends Omit<Edit, 'ref'> {
  readonly changeId: string;
  readonly refs: readonly Ref[];
}

export const TIMELINE_CAVEAT =
  "Events last about an hour. A manager is a tool's name and not a person's, and only its last write is known.";

const from =
  (source: TimelineSource) =>
  (each: Happening): TimelineEntry => ({ ...each, source });

/** Newest first: of a namespace, or of an object with all that it owns and uses. */
export function timelineOf(
  subject: KubeObject | string,
  { own, sinceSeconds = Infinity }: { own: readonly OwnChange[]; sinceSeconds?: number },
  lookup: Lookup,
): TimelineEntry[] {
  const all =
    typeof subject === 'string'
      ? entriesIn(subject, own, lookup)
      : entriesAround(subject, own, lookup);
  return inOrder(all.filter(({ time }) => Date.now() - Date.parse(time) <= sinceSeconds * 1000));
}

function entriesAround(
  object: KubeObject,
  own: readonly OwnChange[],
  lookup: Lookup,
): TimelineEntry[] {
  const owned = descendantsOf(object, lookup);
  const used = objectsUsedBy(object, lookup).filter(({ ref }) => ref.namespace);
  const written = [object, ...used.flatMap((each) => each.object ?? [])];
  const manager = managerOf(object, lookup);
  const release = manager?.tool === 'helm' ? manager : undefined;
  const all = [...written, ...owned].map((each) => refOf(lookup.cluster.alias, each));
  const ofRelease = release?.namespace
    ? [releaseRef('', { ...release, namespace: release.namespace })]
    : [];
  const keys = new Set([...all, ...used.map(({ ref }) => ref), ...ofRelease].map(namedKey));
  return [
    ...eventsAround([...written, ...owned], lookup).map(from('event')),
    ...revisionsOf(object, lookup).map(asRevision),
    ...written.flatMap((each) => writesTo(lookup.cluster.alias, each)).map(from('fields')),
    ...[object, ...owned].flatMap((each) => (isKind(each, POD) ? exitsOf(lookup, each) : [])),
    ...(release ? helmRevisions(lookup, release.namespace, release.name) : []),
    ...journalled(own, (ref) => keys.has(namedKey(ref))),
  ];
}

function entriesIn(namespace: string, own: readonly OwnChange[], lookup: Lookup): TimelineEntry[] {
  const { alias } = lookup.cluster;
  const list = (types: readonly TypeRef[], metadataOnly = false) =>
    types.flatMap((type) =>
      lookup.list<KubeObject>(type, { namespace, ...(metadataOnly && { metadataOnly }) }),
    );
  const workloads = list(KINDS_WITH_HISTORY);
  const holders = groupBy(
    list([REPLICA_SET, CONTROLLER_REVISION]),
    ({ metadata }) => controllerOf(metadata)?.uid,
  );
  const written = [
    ...workloads,
    ...list([CRON_JOB, JOB, SERVICE, INGRESS, PVC, HPA, CONFIG_MAP, SECRET], true),
  ].filter(({ metadata }) => !controllerOf(metadata) && metadata.labels?.owner !== 'helm');
  return [
    ...eventsIn(namespace, lookup).map(from('event')),
    ...workloads
      .flatMap((each) => revisionLog(alias, each, holders.get(each.metadata.uid) ?? []))
      .map(asRevision),
    ...written.flatMap((each) => writesTo(alias, each)).map(from('fields')),
    ...lookup.list(POD, { namespace }).flatMap((pod) => exitsOf(lookup, pod)),
    ...helmRevisions(lookup, namespace),
    ...journalled(own, (ref) => ref.namespace === namespace),
  ];
}

function asRevision(revision: RevisionEdit): TimelineEntry {
  const { time, ref, summary, by } = revision;
  return { time, ref, summary, by, source: 'revision', revision };
}

/** A pod's status keeps the end of a container's last run, and of no earlier one. */
function exitsOf({ cluster }: Lookup, pod: Pod): TimelineEntry[] {
  const { initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {};
  return [...initContainerStatuses, ...containerStatuses].flatMap(
    ({ name, state, lastState, restartCount }) => {
      const ended = state?.terminated?.exitCode ? state.terminated : lastState?.terminated;
      if (!ended?.finishedAt) return [];
      const restarts = restartCount > 0 ? `, ${count(restartCount, 'restart')} so far` : '';
      return {
        time: ended.finishedAt,
        ref: refOf(cluster.alias, pod),
        summary: `Container ${name} exited with code ${ended.exitCode}${ended.reason ? ` (${ended.reason})` : ''}${restarts}`,
        source: 'container',
        isWarning: ended.exitCode !== 0,
      };
    },
  );
}

/** From the labels of helm's records, so that no values are fetched. */
function helmRevisions(
  lookup: Lookup,
  namespace: string | undefined,
  name?: string,
): TimelineEntry[] {
  const labelSelector = recordSelector(name);
  return [SECRET, CONFIG_MAP]
    .flatMap((type) =>
      lookup.list<KubeObject>(type, { namespace, labelSelector, metadataOnly: true }),
    )
    .flatMap(({ metadata: { labels = {}, creationTimestamp: time, namespace = '' } }) => {
      if (!time || !labels.name || !labels.version) return [];
      return {
        time,
        ref: releaseRef(lookup.cluster.alias, { namespace, name: labels.name }),
        summary: `Helm revision ${labels.version}, now ${labels.status ?? 'unknown'}`,
        by: 'helm',
        source: 'helm',
        isWarning: labels.status === 'failed',
      };
    });
}

function journalled(own: readonly OwnChange[], isWanted: (ref: Ref) => boolean): TimelineEntry[] {
  return own.flatMap(({ refs, ...change }) => {
    const ref = refs.find(isWanted);
    return ref ? { ...change, ref, source: 'journal' } : [];
  });
}

/** Newest first. What several pods or several events say alike is one entry, with the latest time. */
function inOrder(entries: readonly TimelineEntry[]): TimelineEntry[] {
  const newest = entries.toSorted(
    (a, b) => secondOf(b) - secondOf(a) || ORDER.indexOf(b.source) - ORDER.indexOf(a.source),
  );
  const repeats = groupBy(newest, (entry) => {
    const { source, ref, summary } = entry;
    if (source !== 'event' && source !== 'container') return entry;
    const family = isAmong(ref, [POD]) ? ref.name.replace(/-[a-z\d]+$/, '') : ref.name;
    return [source, ref.kind, family, summary.replaceAll(ref.name, '')].join('\n');
  });
  return [...repeats.values()].map((all) => {
    const times = all.reduce((sum, each) => sum + (each.times ?? 1), 0);
    return times > 1 ? { ...all[0], times } : all[0];
  });
}

/** Most times are in whole seconds. Within one, a cause is taken to come before its effects. */
const ORDER: readonly TimelineSource[] = [
  'journal',
  'helm',
  'fields',
  'revision',
  'event',
  'container',
];
const secondOf = ({ time }: TimelineEntry) => Math.floor(Date.parse(time) / 1000);
