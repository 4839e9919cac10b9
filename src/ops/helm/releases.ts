import pLimit from 'p-limit';
import { getObject, listObjects, type Cluster } from '../cluster';
import { MOST_IN_FLIGHT } from '../connection';
import { scanManifests } from '../manifest';
import {
  groupKind,
  isRecord,
  listSome,
  OpsError,
  qualifiedName,
  releaseRef,
  type KubeObject,
  type ReleaseName,
} from '../model';
import { decodeRecord, type ReleaseRecord } from './record';
import {
  latestRevisions,
  listRevisions,
  recordSelection,
  usersRecordType,
  type ReleaseRevision,
} from './revisions';

const RELEASE_NAME = /^(?=.{1,53}$)[a-z\d]([-a-z\d]*[a-z\d])?(\.[a-z\d]([-a-z\d]*[a-z\d])?)*$/;

/** What may be said of a revision anywhere: it has no values. */
export interface ReleaseSummary extends ReleaseName {
  readonly revision: number;
  readonly status: string;
  /** Empty, as `version` is, if the record cannot be read. */
  readonly chart: string;
  readonly version: string;
  readonly appVersion?: string;
  readonly updated: string;
}

export function summaryOfRelease(
  revision: ReleaseRevision,
  record?: ReleaseRecord,
): ReleaseSummary {
  const { name: chart = '', version = '', appVersion } = record?.chart.metadata ?? {};
  const deployed = Date.parse(record?.info.last_deployed ?? '');
  return {
    name: revision.name,
    namespace: revision.namespace,
    revision: revision.revision,
    status: record?.info.status ?? revision.status,
    chart,
    version,
    appVersion,
    updated: deployed > 0 ? new Date(deployed).toISOString() : revision.created,
  };
}

/** The newest revision of each release. The contents of superseded ones are not fetched. */
export async function listReleases(
  cluster: Cluster,
  namespace: string | undefined,
  signal: AbortSignal,
): Promise<ReleaseSummary[]> {
  const selection = recordSelection(usersRecordType(), { namespace });
  const labelSelector = [selection.labelSelector, 'status=deployed'].join();
  const [revisions, deployed] = await Promise.all([
    listRevisions(cluster, { namespace }, signal),
    // This only spares a read of each, and the other list reports any fault.
    listObjects(cluster, { ...selection, labelSelector }, signal).catch(() => []),
  ]);
  return summarise(cluster, latestRevisions(revisions), deployed, signal);
}

async function summarise(
  cluster: Cluster,
  revisions: readonly ReleaseRevision[],
  atHand: readonly KubeObject[],
  signal: AbortSignal,
): Promise<ReleaseSummary[]> {
  const holders = new Map(atHand.map((each) => [qualifiedName(each.metadata), each]));
  const summaries = await pLimit(MOST_IN_FLIGHT).map(revisions, async (revision) => {
    const holder =
      holders.get(qualifiedName(revision.metadata)) ?? (await holderOf(cluster, revision, signal));
    // One damaged record must not hide the other releases.
    return holder && summaryOfRelease(revision, await decodeRecord(holder).catch(() => undefined));
  });
  return summaries.filter((summary) => summary !== null);
}

function holderOf(cluster: Cluster, { type, metadata }: ReleaseRevision, signal: AbortSignal) {
  return getObject(cluster, { ...type, ...metadata }, signal);
}

export function checkReleaseName(name: string): string | undefined {
  if (RELEASE_NAME.test(name)) return undefined;
  return `"${name}" cannot name a release: use up to 53 lower-case letters, digits, "-" and ".".`;
}

/** Oldest first, and none if there is no such release. */
export async function revisionsOfRelease(
  cluster: Cluster,
  { namespace, name }: ReleaseName,
  signal: AbortSignal,
): Promise<ReleaseRevision[]> {
  const fault = checkReleaseName(name);
  if (fault) throw new OpsError('InvalidArgument', fault);
  return listRevisions(cluster, { namespace, name }, signal);
}

/** By default the newest. */
export function requireRevision(
  { alias }: Cluster,
  release: ReleaseName,
  revisions: readonly ReleaseRevision[],
  wanted?: number,
): ReleaseRevision {
  const found = revisions.findLast(({ revision }) => revision === (wanted ?? revision));
  if (found) return found;
  const kept = listSome(revisions.map(({ revision }) => String(revision)).reverse(), 10);
  const lack = kept ? `has no revision ${String(wanted)}. It has ${kept}` : 'does not exist';
  throw new OpsError('NotFound', `Release ${qualifiedName(release)} on ${alias} ${lack}.`, {
    cluster: alias,
    ref: releaseRef(alias, release),
  });
}

export async function releaseHistory(
  cluster: Cluster,
  release: ReleaseName,
  signal: AbortSignal,
): Promise<ReleaseSummary[]> {
  const revisions = await revisionsOfRelease(cluster, release, signal);
  requireRevision(cluster, release, revisions);
  return summarise(cluster, revisions, [], signal);
}

export async function readRecord(
  cluster: Cluster,
  revision: ReleaseRevision,
  signal: AbortSignal,
): Promise<ReleaseRecord> {
  const holder = await holderOf(cluster, revision, signal);
  if (holder) return decodeRecord(holder);
  const message = `Revision ${revision.revision} of release ${qualifiedName(revision)} is gone.`;
  throw new OpsError('NotFound', message, { cluster: cluster.alias });
}

/** By default the newest revision. */
export async function readRelease(
  cluster: Cluster,
  release: ReleaseName & { readonly revision?: number },
  signal: AbortSignal,
): Promise<{ revision: ReleaseRevision; record: ReleaseRecord }> {
  const revisions = await revisionsOfRelease(cluster, release, signal);
  const revision = requireRevision(cluster, release, revisions, release.revision);
  return { revision, record: await readRecord(cluster, revision, signal) };
}

/** The objects of a revision's manifest, each with its namespace. Secrets are not masked. */
export async function objectsOfRelease(
  { discovery }: Cluster,
  { name, namespace, manifest = '' }: Pick<ReleaseRecord, 'name' | 'namespace' | 'manifest'>,
  signal: AbortSignal,
): Promise<KubeObject[]> {
  const { manifests, errors } = await scanManifests({ text: manifest, file: name }, signal, 1);
  if (errors[0]) throw errors[0];
  const resources = await discovery.resources(signal);
  const unscoped = new Set(resources.filter((each) => !each.namespaced).map(groupKind));
  return manifests.map(({ object }) => {
    const { namespace: own, ...metadata } = isRecord(object.metadata) ? object.metadata : {};
    const place = unscoped.has(groupKind(object)) ? {} : { namespace: own || namespace };
    return { ...object, metadata: { name: '', ...metadata, ...place } } as KubeObject;
  });
}
