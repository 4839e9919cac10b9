import type { Lookup } from '../cluster';
import { DATA_KINDS, isAmong, KINDS_WITH_HISTORY, POD, sameKind, type KubeObject } from '../model';
import { revisionHoldersOf } from './history';
import { workloadOf } from './ownership';
import { revisionLog, type RevisionEdit } from './revision-log';
import { namesIn } from './users';
import { writesTo, type ObjectWrite } from './writes';

const MOST_CHANGES = 3;

/** Newest first. Empty for a kind that has no revisions. */
export function revisionsOf(workload: KubeObject, lookup: Lookup): RevisionEdit[] {
  if (!isAmong(workload, KINDS_WITH_HISTORY)) return [];
  const { type, ...narrowing } = revisionHoldersOf(workload);
  return revisionLog(lookup.cluster.alias, workload, lookup.list(type, narrowing));
}

/**
 * What was changed last before an object fell ill, newest first: its workload's revision, and any
 * later writes to the ConfigMaps and Secrets that it uses.
 */
export function changesBefore(
  object: KubeObject,
  since: string | undefined,
  lookup: Lookup,
): ObjectWrite[] {
  const { alias } = lookup.cluster;
  const workload = workloadOf(object, lookup);
  const isBy = (limit: string | undefined) => (edit: ObjectWrite) => !limit || edit.time <= limit;
  // A pod stays with the revision that it was made from.
  const made = sameKind(object, POD) ? object.metadata.creationTimestamp : undefined;
  const own = isAmong(workload, KINDS_WITH_HISTORY)
    ? revisionsOf(workload, lookup).filter(isBy(made))
    : newestEditFirst(writesTo(alias, workload));
  const latest = own.find(isBy(since));
  const data = namesIn(object)
    .map(({ to }) => to)
    .filter((to) => isAmong(to, DATA_KINDS));
  const toData = [...new Set(data.map(lookup.among(data)))]
    .flatMap((each) => (each ? writesTo(alias, each) : []))
    .filter(isBy(since))
    .filter(({ time }) => time >= (latest?.time ?? ''));
  return newestEditFirst([...(latest ? [latest] : []), ...toData])
    .filter(({ isFirst }) => !isFirst)
    .slice(0, MOST_CHANGES)
    .map(({ time, ref, summary, by }) => ({ time, ref, summary, by }));
}

function newestEditFirst(edits: readonly ObjectWrite[]): ObjectWrite[] {
  return edits.toSorted(
    (a, b) => b.time.localeCompare(a.time) || Number(!!a.isFirst) - Number(!!b.isFirst),
  );
}
