// Rolling a release back, and uninstalling it.
import { getObjects } from '../../cluster';
import {
  dryRunHelm,
  objectsOfRelease,
  readRecord,
  requireRevision,
  type HelmJob,
  type ReleaseRecord,
} from '../../helm';
import { describeSet, OpsError, qualifiedName, refKey, refOf, type Notice } from '../../model';
import type { Plan } from '../plan';
import { judgeOwner } from './owner';
import { planRun, type HelmRun, type ReleaseOptions } from './run';
import {
  isInstalled,
  isOfRelease,
  lastDeployed,
  readIfWhole,
  recordsOf,
  stateOf,
  type ReleaseState,
  type ReleaseTarget,
} from './state';

export interface RollbackOptions extends ReleaseOptions {
  readonly toRevision?: number;
}

export interface UninstallOptions extends ReleaseOptions {
  readonly keepHistory?: boolean;
}

export async function planReleaseRollback(
  target: ReleaseTarget,
  options: RollbackOptions,
  signal: AbortSignal,
): Promise<Plan> {
  const run = await dryRunRollback(target, options.toRevision, signal);
  return planRun({ action: 'rollback', target, options }, run, signal);
}

export async function planUninstall(
  target: ReleaseTarget,
  options: UninstallOptions,
  signal: AbortSignal,
): Promise<Plan> {
  const run = await dryRunUninstall(target, options, signal);
  return planRun({ action: 'uninstall', target, options }, run, signal);
}

async function dryRunRollback(
  target: ReleaseTarget,
  toRevision: number | undefined,
  signal: AbortSignal,
): Promise<HelmRun> {
  const { cluster } = target;
  const state = await stateOf(target, signal);
  requireRevision(cluster, target, state.revisions);
  const number = toRevision ?? (await lastDeployed(target, state.revisions.slice(0, -1), signal));
  if (number === undefined)
    throw new OpsError(
      'Blocked',
      `Release ${qualifiedName(target)} has no earlier revision that was deployed.`,
    );
  const wanted = requireRevision(cluster, target, state.revisions, number);
  const next = await readRecord(cluster, wanted, signal);
  const job = {
    ...jobOf(target, state, ['rollback', target.name, String(wanted.revision)], next),
    unlisted: await unlistedIn(target, state.record, next, signal),
    standIn: standInFor(state, { ...next, manifest: '' }),
  };
  return {
    verb: 'rollbackRelease',
    title: `Roll release ${qualifiedName(target)} back to revision ${wanted.revision}`,
    event: 'rollback',
    notices: damageNotices(state),
    dryRun: await dryRunHelm(cluster, job, signal, state.record),
    ...{ state, job, next },
  };
}

async function dryRunUninstall(
  target: ReleaseTarget,
  { owner, keepHistory }: UninstallOptions,
  signal: AbortSignal,
): Promise<HelmRun> {
  const found = await stateOf(target, signal);
  requireRevision(target.cluster, target, found.revisions);
  const owning = await judgeOwner(target, found, owner);
  const state = { ...found, record: found.record ?? (await newestWhole(target, found, signal)) };
  const args = ['uninstall', target.name, ...(keepHistory ? ['--keep-history'] : [])];
  const job = { ...jobOf(target, state, args), standIn: standInFor(found, state.record) };
  const action = `Uninstall release ${qualifiedName(target)}`;
  const final: Notice = {
    code: 'Final',
    message: 'Its history is deleted too, so this cannot be undone.',
  };
  return {
    verb: 'uninstallRelease',
    title: owner ? `Delete ${describeSet(owner)}: ${action}` : action,
    event: isInstalled(state) ? 'delete' : undefined,
    notices: [...owning, ...(keepHistory ? [] : [final]), ...damageNotices(found)],
    dryRun: await dryRunHelm(target.cluster, job, signal),
    ...{ state, job },
  };
}

function jobOf(
  target: ReleaseTarget,
  state: ReleaseState,
  args: readonly string[],
  next?: ReleaseRecord,
): HelmJob {
  const parsed = [state.record, next].map((each) => [each?.config, each?.chart.values]);
  return {
    helm: target.helm,
    args: [...args, `--namespace=${target.namespace}`],
    ...recordsOf(target, state),
    values: { parsed },
  };
}

/** Those objects of `next` that are live and the release's own, though `current` does not list them. */
async function unlistedIn(
  target: ReleaseTarget,
  current: ReleaseRecord | undefined,
  next: ReleaseRecord,
  signal: AbortSignal,
): Promise<string[]> {
  const { cluster } = target;
  const refsOf = async (record: ReleaseRecord | undefined) =>
    (await objectsOfRelease(cluster, record ?? target, signal)).map((each) =>
      refOf(cluster.alias, each),
    );
  const [listed, wanted] = await Promise.all([refsOf(current), refsOf(next)]);
  const known = new Set(listed.map(refKey));
  const others = wanted.filter((ref) => ref.name && !known.has(refKey(ref)));
  return (await getObjects(cluster, others, signal)).flatMap((live) =>
    live && isOfRelease(target, live) ? refKey(refOf(cluster.alias, live)) : [],
  );
}

async function newestWhole(
  target: ReleaseTarget,
  { revisions }: ReleaseState,
  signal: AbortSignal,
) {
  for (const revision of revisions.toReversed().slice(1)) {
    const record = await readIfWhole(target, revision, signal);
    if (record) return record;
  }
  const { name, namespace } = target;
  const chart = { metadata: { name, version: '0.0.0' } };
  return { name, namespace, version: 0, info: { status: 'unknown' }, chart };
}

function standInFor(
  { latest, record }: ReleaseState,
  like: ReleaseRecord,
): ReleaseRecord | undefined {
  if (!latest || record) return undefined;
  return { ...like, version: latest.revision, info: { ...like.info, status: latest.status } };
}

function damageNotices({ latest, record }: ReleaseState): Notice[] {
  if (!latest || record) return [];
  const message = `The record of revision ${latest.revision} is damaged, so any object that only that revision had will stay.`;
  return [{ code: 'DamagedRecord', message }];
}
