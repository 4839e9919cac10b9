import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from '../../cluster';
import { readRecord, type Helm, type ReleaseRecord, type ReleaseRevision } from '../../helm';
import { OpsError, qualifiedName, type KubeObject } from '../../model';
import type { Plan } from '../plan';
import type { PastChange, PastCommit } from '../undo';
import type { ReleaseOptions } from './run';
import { lastDeployed, stateOf, type ReleaseTarget } from './state';
import { planReleaseRollback, planUninstall } from './withdraw';

export interface ReleaseUndoOptions extends Pick<ReleaseOptions, 'forceConflicts' | 'pruneKinds'> {
  readonly helm: Helm;
}

/** Takes back a run of helm by another. `past` is the commit's change to the release itself. */
export async function planReleaseUndo(
  cluster: Cluster,
  commit: PastCommit,
  past: PastChange,
  { helm, forceConflicts, pruneKinds }: ReleaseUndoOptions,
  signal: AbortSignal,
): Promise<Plan> {
  const { title } = commit;
  if (past.action === 'deleted')
    throw new OpsError(
      'Blocked',
      `"${title}" cannot be undone: the release's history was deleted.`,
    );
  const { name, namespace = '' } = past.ref;
  const target: ReleaseTarget = { cluster, helm, name, namespace };
  const { revisions, record } = await stateOf(target, signal);
  const refusal = (why: string) =>
    new OpsError('Conflict', `"${title}" was not undone: ${why}.`, {
      cluster: cluster.alias,
      hint: `Roll release ${qualifiedName(target)} back, or uninstall it.`,
    });
  const made = revisionMadeBy(past, revisions);
  if (!made) throw refusal('no revision of the release is known to come from it');
  // A later change that was itself undone has left a revision with the same content.
  const contentOf = (each?: ReleaseRecord) => [each?.manifest, each?.config];
  const isSame = isDeepStrictEqual(
    contentOf(await readRecord(cluster, made, signal)),
    contentOf(record),
  );
  if (!isSame || revisions.at(-1)?.status === 'uninstalled')
    throw refusal('the release has been changed since');

  const earlier = revisions.slice(0, revisions.indexOf(made));
  const {
    revision: found,
    deployed = await lastDeployed(target, earlier, signal),
  }: Partial<KubeObject> = past.before ?? {};
  const toRevision = typeof deployed === 'number' ? deployed : undefined;
  const undoing = { commit, isExact: found === toRevision };
  return toRevision === undefined
    ? planUninstall(target, { undoing, pruneKinds, keepHistory: earlier.length > 0 }, signal)
    : planReleaseRollback(target, { undoing, pruneKinds, toRevision, forceConflicts }, signal);
}

/** A number alone does not tell: someone may have uninstalled the release, and installed their own. */
function revisionMadeBy(past: PastChange, revisions: readonly ReleaseRevision[]) {
  const { fieldManager, before, after } = past;
  if (fieldManager) return revisions.find(({ creator }) => creator === fieldManager);
  // The journal of 0.2.0 has the record's uid instead. Of a failed run, it has only that of the one before.
  const indexOf = (standIn: PastChange['after']) =>
    revisions.findIndex(({ uid }) => uid !== undefined && uid === standIn?.metadata.uid);
  if (after) return revisions[indexOf(after)];
  const next = indexOf(before) < 0 ? undefined : revisions[indexOf(before) + 1];
  return next?.status === 'deployed' ? undefined : next;
}
