// What the verbs of a release share: the plan around one run of helm.
import { randomUUID } from 'node:crypto';
import { objectPath } from '../../cluster';
import {
  changedValues,
  hasSameSource,
  isPending,
  recordName,
  revisionsOfRelease,
  type HelmJob,
  type ReleaseRecord,
  type ReleaseRevision,
} from '../../helm';
import {
  FIELD_MANAGER,
  listSome,
  OpsError,
  qualifiedName,
  RELEASE,
  releaseRef,
  type KubeObject,
  type Notice,
} from '../../model';
import type { HelmEffect, ReleaseChange } from '../change';
import type { Orphan, Plan, Stage } from '../plan';
import { judgeDeletions, type Deleting, type DeletionOptions } from './deletions';
import { effectsOf, keptByHelm, type Tried } from './effects';
import type { ReleaseOwner } from './owner';
import { lastDeployed, type ReleaseState, type ReleaseTarget } from './state';

export interface ReleaseOptions extends DeletionOptions {
  readonly forceConflicts?: boolean;
  /** Set if an application acts. */
  readonly owner?: ReleaseOwner;
}

/** A run of helm, and what its dry run showed. */
export interface HelmRun extends Pick<Plan, 'verb' | 'title' | 'notices'>, Omit<Tried, 'previous'> {
  readonly state: ReleaseState;
  readonly job: HelmJob;
  readonly next?: Pick<ReleaseRecord, 'chart' | 'config' | 'manifest' | 'hooks'>;
  /** Throws if what helm would read is no longer what was reviewed. */
  readonly confirm?: () => Promise<void>;
}

/** How an undo differs from the rollback or the uninstall that carries it out. */
export interface Undoing extends Pick<Deleting, 'wasThere'> {
  readonly complete: (plan: Plan) => Plan;
}

export async function planRun(
  target: ReleaseTarget,
  dryRun: (signal: AbortSignal) => Promise<HelmRun>,
  options: ReleaseOptions & { readonly undoing?: Undoing; readonly ticked?: readonly Orphan[] },
  signal: AbortSignal,
): Promise<Plan> {
  const { cluster } = target;
  const run = await dryRun(signal);
  const { verb, title, state, next } = run;
  const tried = await effectsOf(target, { ...run, previous: state.record }, signal);
  const kept = await keptByHelm(target, { ...run, previous: state.record }, tried, signal);
  const release = await releaseChange(target, run, options, signal);
  const checking: Stage = {
    changes: [],
    async settle(_outcomes, reading) {
      await refuseIfOvertaken(target, state, reading);
      await run.confirm?.();
    },
  };
  const { wasThere, complete = (plan: Plan) => plan } = options.undoing ?? {};
  const choosing = async (
    ticked: readonly Orphan[] | undefined,
    reading: AbortSignal,
  ): Promise<Plan> => {
    const deleting = { ...options, state, kept, isUninstall: !next, ticked, wasThere };
    const { effects, orphans, stages, postponed } = await judgeDeletions(
      target,
      tried,
      deleting,
      reading,
    );
    const changes = [
      { ...release, postponed },
      ...(options.forceConflicts ? effects.map(uncontested) : effects),
    ];
    return complete({
      cluster,
      verb,
      title,
      validate: true,
      notices: [...(run.notices ?? []), ...valueNotices(run)],
      stages: [checking, { changes, required: true }, ...stages],
      pruning: { orphans, choosing },
      again: (later) => planRun(target, dryRun, { ...options, ticked }, later),
    });
  };
  return choosing(options.ticked, signal);
}

const uncontested = (effect: HelmEffect): HelmEffect => ({ ...effect, conflicts: undefined });

async function releaseChange(
  target: ReleaseTarget,
  { state, job, next }: HelmRun,
  { forceConflicts = false }: ReleaseOptions,
  signal: AbortSignal,
): Promise<ReleaseChange> {
  const { cluster, namespace } = target;
  const { latest, record, recordType, revisions } = state;
  const revision = (latest?.revision ?? 0) + (next ? 1 : 0);
  const holder = { ...recordType, namespace, name: recordName(target, revision) };
  const deployed = (await lastDeployed(target, revisions, signal)) ?? null;
  return {
    type: 'release',
    ref: releaseRef(cluster.alias, target),
    // A status that the run overwrites cannot tell an undo what was deployed.
    before: latest ? { ...standIn(target, latest, record), deployed } : null,
    after: next ? { ...standIn(target, { revision }, next), deployed: revision } : null,
    job,
    record: {
      path: await objectPath(cluster, holder, signal),
      fieldManager: `${FIELD_MANAGER}-${randomUUID()}`,
      // An uninstall that has deleted nothing yet leaves the release as it was.
      status: next || !latest || isPending(latest) ? 'failed' : latest.status,
    },
    hasSameSource: record && next && hasSameSource(record, next),
    force: forceConflicts,
    postponed: [],
  };
}

function standIn(
  { name, namespace }: ReleaseTarget,
  { revision }: Pick<ReleaseRevision, 'revision'>,
  record: Pick<ReleaseRecord, 'chart'> | undefined,
): KubeObject {
  const { name: chart, version } = record?.chart.metadata ?? {};
  return { ...RELEASE, metadata: { name, namespace }, revision, ...(record && { chart, version }) };
}

async function refuseIfOvertaken(
  target: ReleaseTarget,
  planned: ReleaseState,
  signal: AbortSignal,
) {
  const now = await revisionsOfRelease(target.cluster, target, signal);
  if (now.at(-1)?.stamp === planned.latest?.stamp) return;
  const message = `Nothing was changed: release ${qualifiedName(target)} has changed since the preview.`;
  throw new OpsError('Conflict', message, { hint: 'Run the command again.' });
}

function valueNotices({ state: { record }, next }: HelmRun): Notice[] {
  const names = record && next && listSome(changedValues(record.config, next.config), 20);
  return names ? [{ code: 'ValuesChange', message: `Values that change: ${names}.` }] : [];
}
