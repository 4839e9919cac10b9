// What the verbs of a release share: the plan around one run of helm.
import { randomUUID } from 'node:crypto';
import { objectPath } from '../../cluster';
import {
  changedValues,
  fingerprintOf,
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
import type { Plan } from '../plan';
import { judgeDeletions, type DeletionOptions } from './deletions';
import { effectsOf, keptByHelm, type Tried } from './effects';
import type { ReleaseOwner } from './owner';
import { lastDeployed, type ReleaseState, type ReleaseTarget } from './state';
import { asUndo, thereBefore, type Undoing } from './undoing';
import type { UpgradeOptions } from './upgrade';
import type { RollbackOptions, UninstallOptions } from './withdraw';

export interface ReleaseOptions extends DeletionOptions {
  readonly forceConflicts?: boolean;
  /** Set if an application acts. */
  readonly owner?: ReleaseOwner;
  readonly undoing?: Undoing;
}

/** A run of helm, and what its dry run showed. */
export interface HelmRun extends Pick<Plan, 'verb' | 'title' | 'notices'>, Omit<Tried, 'previous'> {
  readonly state: ReleaseState;
  readonly job: HelmJob;
  readonly next?: Pick<ReleaseRecord, 'chart' | 'config' | 'manifest' | 'hooks'>;
  /** The local chart and files of values, as the dry run read them. */
  readonly files?: { readonly paths: readonly string[]; readonly fingerprint: string };
}

export type ReleaseRequest = { readonly target: ReleaseTarget } & (
  | { readonly action: 'upgrade'; readonly options: UpgradeOptions }
  | { readonly action: 'rollback'; readonly options: RollbackOptions }
  | { readonly action: 'uninstall'; readonly options: UninstallOptions }
);

/** What was asked for, and all that one dry run of helm has told. */
export interface ReleaseInputs {
  readonly type: 'release';
  readonly request: ReleaseRequest;
  readonly run: HelmRun;
  readonly release: ReleaseChange;
  readonly tried: readonly HelmEffect[];
  /** What helm itself does not delete. */
  readonly kept: readonly KubeObject[];
}

export async function planRun(
  request: ReleaseRequest,
  run: HelmRun,
  signal: AbortSignal,
): Promise<Plan> {
  const { target, options } = request;
  const previous = run.state.record;
  const tried = await effectsOf(target, { ...run, previous }, signal);
  const kept = await keptByHelm(target, { ...run, previous }, tried, signal);
  const release = await releaseChange(target, run, options, signal);
  return planDeletions({ type: 'release', request, run, release, tried, kept }, signal);
}

/** The plan of the run, once its deletions have been judged. */
export async function planDeletions(inputs: ReleaseInputs, signal: AbortSignal): Promise<Plan> {
  const { request, run, release, tried, kept } = inputs;
  const { target, options } = request;
  const { verb, title, state, next, files } = run;
  const { undoing } = options;
  const wasThere = undoing && thereBefore(undoing);
  const deleting = { ...options, state, kept, isUninstall: !next, wasThere };
  const { effects, orphans, stages, postponed } = await judgeDeletions(
    target,
    tried,
    deleting,
    signal,
  );
  const changes = [
    { ...release, postponed },
    ...(options.forceConflicts ? effects.map(uncontested) : effects),
  ];
  const plan: Plan = {
    cluster: target.cluster,
    verb,
    title,
    validate: true,
    notices: [...(run.notices ?? []), ...valueNotices(run)],
    stages: [
      { type: 'checkRelease', check: { target, stamp: state.latest?.stamp, files } },
      { type: 'runHelm', changes },
      ...stages,
    ],
    orphans,
    madeFrom: { inputs },
  };
  return undoing ? asUndo(plan, undoing) : plan;
}

const uncontested = (effect: HelmEffect): HelmEffect => ({ ...effect, conflicts: undefined });

async function releaseChange(
  target: ReleaseTarget,
  { state, job, next, dryRun }: HelmRun,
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
    job: { ...job, openingReads: dryRun.openingReads },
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

/** What a dry run of helm rests on. */
export interface ReleaseCheck extends Pick<HelmRun, 'files'> {
  readonly target: ReleaseTarget;
  /** That of the newest revision. */
  readonly stamp?: string;
}

export async function checkRelease(
  { target, stamp, files }: ReleaseCheck,
  signal: AbortSignal,
): Promise<void> {
  const changed = (what: string) =>
    new OpsError('Conflict', `${what} changed since the preview.`, {
      hint: 'Run the command again.',
    });
  const revisions = await revisionsOfRelease(target.cluster, target, signal);
  if (revisions.at(-1)?.stamp !== stamp) throw changed(`Release ${qualifiedName(target)} has`);
  if (files && (await fingerprintOf(files.paths)) !== files.fingerprint)
    throw changed('The chart or its values have');
}

function valueNotices({ state: { record }, next }: HelmRun): Notice[] {
  const names = record && next && listSome(changedValues(record.config, next.config), 20);
  return names ? [{ code: 'ValuesChange', message: `Values that change: ${names}.` }] : [];
}
