import type { Cluster } from '../../cluster';
import {
  firstReadsOf,
  readRecord,
  refuseOtherDrivers,
  revisionsOfRelease,
  usersRecordType,
  type Helm,
  type HelmJob,
  type ReleaseRecord,
  type ReleaseRevision,
} from '../../helm';
import {
  hasCode,
  helmOf,
  isSecret,
  type KubeObject,
  type ReleaseName,
  type TypeRef,
} from '../../model';

export interface ReleaseTarget extends ReleaseName {
  readonly cluster: Cluster;
  readonly helm: Helm;
}

export interface ReleaseState {
  /** Oldest first. */
  readonly revisions: readonly ReleaseRevision[];
  /** There is none before the first install. */
  readonly latest?: ReleaseRevision;
  /** That of `latest`, unless it is damaged. */
  readonly record?: ReleaseRecord;
  /** What its records are kept in. */
  readonly recordType: TypeRef;
}

export async function stateOf(target: ReleaseTarget, signal: AbortSignal): Promise<ReleaseState> {
  refuseOtherDrivers();
  const revisions = await revisionsOfRelease(target.cluster, target, signal);
  const latest = revisions.at(-1);
  const record = latest && (await readIfWhole(target, latest, signal));
  return { revisions, latest, record, recordType: latest?.type ?? usersRecordType() };
}

export function readIfWhole(
  { cluster }: ReleaseTarget,
  revision: ReleaseRevision,
  signal: AbortSignal,
): Promise<ReleaseRecord | undefined> {
  return readRecord(cluster, revision, signal).catch((error: unknown) => {
    if (!hasCode(error, 'Failed') || error.status) throw error;
    return undefined;
  });
}

/** By the object's own marks. */
export function isOfRelease({ name, namespace }: ReleaseName, object: KubeObject): boolean {
  const release = helmOf(object);
  return release?.name === name && release.namespace === namespace;
}

/** What a run of helm needs to know about where the release's records are. */
export function recordsOf(
  target: ReleaseTarget,
  { recordType }: ReleaseState,
): Pick<HelmJob, 'driver' | 'openingReads'> {
  const driver = isSecret(recordType) ? 'secret' : 'configmap';
  return { driver, openingReads: firstReadsOf(target, recordType) };
}

/** False too if it was uninstalled and its history was kept. */
export function isInstalled({ latest }: ReleaseState): boolean {
  return latest !== undefined && latest.status !== 'uninstalled';
}

/**
 * The newest of `revisions` that is, or else was once, deployed since the release was last installed.
 * Helm also marks a failed or an uninstalled revision as superseded, and would roll back to those.
 */
export async function lastDeployed(
  target: ReleaseTarget,
  revisions: readonly ReleaseRevision[],
  signal: AbortSignal,
): Promise<number | undefined> {
  const current = revisions.findLast(({ status }) => ['deployed', 'uninstalled'].includes(status));
  if (current?.status === 'deployed') return current.revision;
  for (const each of revisions.toReversed()) {
    if (each === current) break;
    const record = each.status === 'superseded' && (await readIfWhole(target, each, signal));
    if (!record) continue;
    const { deleted = '', description = '' } = record.info;
    if (Date.parse(deleted) > 0) break;
    if (!/\bfailed\b|^superseded by new/i.test(description)) return each.revision;
  }
  return undefined;
}
