// What happened to an object, or in a namespace, from all that the cluster still shows of it.
import { namedAs, namedKey, type Lookup, type Named } from '../cluster';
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
import { absencesAmong, dataNeededBy } from './absences';
import { eventsAround, eventsIn, type EventEntry } from './events';
import { revisionsOf } from './latest-changes';
import { descendantsOf, managerOf } from './ownership';
import { objectsUsedBy } from './relatives';
import { revisionLog, type RevisionEdit } from './revision-log';
import { untimedWritesTo, writesTo, type ObjectWrite } from './writes';

type TimelineSource =
  'event' | 'revision' | 'fields' | 'absence' | 'container' | 'helm' | 'journal';

/** A warning is never `routine`. */
export type TimelineGroup = 'change' | 'event' | 'routine';

interface Sourced extends EventEntry {
  readonly source: TimelineSource;
  /** Of a revision: its pod template, and the one before. */
  readonly revision?: RevisionEdit;
  readonly changeId?: string;
  /** Of a container that ran out of memory: the limit that it had. */
  readonly killedAt?: { readonly container: string; readonly limit?: string };
}

export interface TimelineEntry extends Omit<Sourced, 'isRoutine'> {
  readonly group: TimelineGroup;
}

/** One commit of the journal, with the objects that it changed. */
export interface OwnChange extends Omit<ObjectWrite, 'ref'> {
  readonly changeId: string;
  /** They may be tens of thousands, and name the cluster by the alias that it had then. */
  readonly refs: readonly Ref[];
}

const from =
  (source: TimelineSource) =>
  (each: EventEntry): Sourced => ({ ...each, source });

/** Of a namespace, or of an object with all that it owns and uses. Newest first, after those with no time. */
export function timelineOf(
  subject: KubeObject | string,
  { own, sinceSeconds = Infinity }: { own: readonly OwnChange[]; sinceSeconds?: number },
  lookup: Lookup,
): TimelineEntry[] {
  const all =
    typeof subject === 'string'
      ? entriesIn(subject, own, lookup)
      : entriesAround(subject, own, lookup);
  const mayBeRecent = ({ time }: Sourced) =>
    !time || Date.now() - Date.parse(time) <= sinceSeconds * 1000;
  return inOrder(all.filter(mayBeRecent)).map(grouped);
}

function grouped({ isRoutine, ...entry }: Sourced): TimelineEntry {
  if (entry.source !== 'event' && entry.source !== 'container')
    return { ...entry, group: 'change' };
  return { ...entry, group: isRoutine ? 'routine' : 'event' };
}

function fieldWrites({ cluster: { alias } }: Lookup, objects: readonly KubeObject[]): Sourced[] {
  return objects
    .flatMap((each) => [...writesTo(alias, each), ...untimedWritesTo(alias, each)])
    .map(from('fields'));
}

function entriesAround(object: KubeObject, own: readonly OwnChange[], lookup: Lookup): Sourced[] {
  const owned = descendantsOf(object, lookup);
  const used = objectsUsedBy(object, lookup).filter(({ ref }) => ref.namespace);
  const written = [object, ...used.flatMap((each) => each.object ?? [])];
  const manager = managerOf(object, lookup);
  const release = manager?.tool === 'helm' ? manager : undefined;
  const all = [...written, ...owned].map((each) => refOf(lookup.cluster.alias, each));
  const ofRelease = release?.namespace
    ? [releaseRef('', { ...release, namespace: release.namespace })]
    : [];
  const byName = groupBy([...all, ...used.map(({ ref }) => ref), ...ofRelease], ({ name }) => name);
  const isAround = (ref: Ref) =>
    byName.get(ref.name)?.some((each) => namedKey(each) === namedKey(ref)) ?? false;
  const needs = dataNeededBy([object, ...owned]);
  return [
    ...absencesAmong(lookup.cluster.alias, needs, lookup.among(needs.map(({ to }) => to))).map(
      from('absence'),
    ),
    ...eventsAround([...written, ...owned], lookup).map(from('event')),
    ...revisionsOf(object, lookup).map(asRevision),
    ...fieldWrites(lookup, written),
    ...[object, ...owned].flatMap((each) => (isKind(each, POD) ? exitsOf(lookup, each) : [])),
    ...(release ? helmRevisions(lookup, release.namespace, release.name) : []),
    ...journalled(lookup, own, isAround),
  ];
}

function entriesIn(namespace: string, own: readonly OwnChange[], lookup: Lookup): Sourced[] {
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
  const pods = lookup.list(POD, { namespace });
  const data = list([CONFIG_MAP, SECRET], true);
  const dataByKey = new Map(data.map((each) => [namedKey(namedAs(each)), each]));
  const find = (named: Named) =>
    dataByKey.get(namedKey(named)) ??
    (lookup.isLoading || lookup.unread.has(named.kind) ? undefined : null);
  const written = [
    ...workloads,
    ...data,
    ...list([CRON_JOB, JOB, SERVICE, INGRESS, PVC, HPA], true),
  ].filter(({ metadata }) => !controllerOf(metadata) && metadata.labels?.owner !== 'helm');
  return [
    ...absencesAmong(alias, dataNeededBy([...workloads, ...pods]), find).map(from('absence')),
    ...eventsIn(namespace, lookup).map(from('event')),
    ...workloads
      .flatMap((each) => revisionLog(alias, each, holders.get(each.metadata.uid) ?? []))
      .map(asRevision),
    ...fieldWrites(lookup, written),
    ...pods.flatMap((pod) => exitsOf(lookup, pod)),
    ...helmRevisions(lookup, namespace),
    ...journalled(lookup, own, (ref) => ref.namespace === namespace),
  ];
}

function asRevision(revision: RevisionEdit): Sourced {
  const { time, ref, summary, by, whyNoTool } = revision;
  return { time, ref, summary, by, whyNoTool, source: 'revision', revision };
}

/** A pod's status keeps the end of a container's last run, and of no earlier one. */
function exitsOf({ cluster }: Lookup, pod: Pod): Sourced[] {
  const { initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {};
  const containers = [...(pod.spec?.initContainers ?? []), ...(pod.spec?.containers ?? [])];
  return [...initContainerStatuses, ...containerStatuses].flatMap(
    ({ name, state, lastState, restartCount }) => {
      const ended = state?.terminated?.exitCode ? state.terminated : lastState?.terminated;
      if (!ended?.finishedAt) return [];
      const restarts = restartCount > 0 ? `, ${count(restartCount, 'restart')} so far` : '';
      const { resources } = containers.find((each) => each.name === name) ?? {};
      const killedAt = { container: name, limit: resources?.limits?.memory };
      return {
        ...(ended.reason === 'OOMKilled' && { killedAt }),
        time: ended.finishedAt,
        ref: refOf(cluster.alias, pod),
        summary: `Container ${name} exited with code ${ended.exitCode}${ended.reason ? ` (${ended.reason})` : ''}${restarts}`,
        by: 'kubelet',
        source: 'container',
        isWarning: ended.exitCode !== 0,
      };
    },
  );
}

/** From the labels of helm's records, so that no values are fetched. */
function helmRevisions(lookup: Lookup, namespace: string | undefined, name?: string): Sourced[] {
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

function journalled(
  { cluster }: Lookup,
  own: readonly OwnChange[],
  isWanted: (ref: Ref) => boolean,
): Sourced[] {
  return own.flatMap(({ refs, ...change }) => {
    const ref = refs.find(isWanted);
    return ref ? { ...change, ref: { ...ref, cluster: cluster.alias }, source: 'journal' } : [];
  });
}

const UID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g;

/** Newest first. What several pods or several events say alike is one entry, with the latest time. */
function inOrder(entries: readonly Sourced[]): Sourced[] {
  const newest = entries.toSorted(
    (a, b) => secondOf(b) - secondOf(a) || ORDER.indexOf(b.source) - ORDER.indexOf(a.source),
  );
  const repeats = groupBy(newest, (entry) => {
    const { source, ref, summary, isWarning } = entry;
    if (source !== 'event' && source !== 'container') return entry;
    const family = isAmong(ref, [POD]) ? ref.name.replace(/-[a-z\d]+$/, '') : ref.name;
    return [
      source,
      isWarning,
      ref.kind,
      family,
      summary.replaceAll(ref.name, '').replace(UID, ''),
    ].join('\n');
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
  'absence',
  'fields',
  'revision',
  'event',
  'container',
];
const secondOf = ({ time }: Sourced) =>
  time ? Math.floor(Date.parse(time) / 1000) : Number.MAX_SAFE_INTEGER;
