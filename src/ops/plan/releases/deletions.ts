// Helm deletes whatever leaves a chart or is in a hook's way. Here those deletions go before the judge of all others.
import { getObjects } from '../../cluster';
import {
  describeRef,
  isHook,
  isRecord,
  KINDS_HOLDING_DATA,
  listSome,
  OpsError,
  parseJson,
  refKey,
  refOf,
  type KubeObject,
  type TypeRef,
} from '../../model';
import type { HelmEffect, Postponed } from '../change';
import { isDeletion, type Orphan } from '../plan';
import {
  choiceOf,
  judgeOrphans,
  lastCheckOf,
  pruneStages,
  reasonInMarks,
  type Judging,
} from '../pruning';
import type { Stage } from '../stage';
import { helmManagersOf } from './fields';
import { asReplaced, replacesData, withVerdict } from './hook-data';
import { isOfRelease, type ReleaseState, type ReleaseTarget } from './state';

export interface DeletionOptions {
  /** With false, a run that would delete something is refused. Helm could not remember it for later. */
  readonly prune?: boolean;
  /** Of the kinds that hold data, those that are deleted too. By default all, as by helm. */
  readonly pruneKinds?: readonly TypeRef[];
  /** Delete what the old pods use once the new ones are ready, and not with a later run. */
  readonly wait?: boolean;
  /** What a person has ticked, in place of the kinds. */
  readonly ticked?: readonly Orphan[];
}

interface Deleting extends DeletionOptions {
  readonly state: ReleaseState;
  readonly isUninstall: boolean;
  /** What helm itself does not delete. */
  readonly kept: readonly KubeObject[];
  /** For an undo, by `refKey`: what is not the undone change's own work. */
  readonly wasThere?: ReadonlySet<string>;
}

interface Deletions {
  /** Without the deletions that helm must not make. */
  readonly effects: readonly HelmEffect[];
  readonly orphans: readonly Orphan[];
  /** Those that follow helm's run. */
  readonly stages: readonly Stage[];
  readonly postponed: readonly Postponed[];
}

export async function judgeDeletions(
  target: ReleaseTarget,
  effects: readonly HelmEffect[],
  deleting: Deleting,
  signal: AbortSignal,
): Promise<Deletions> {
  const { cluster } = target;
  const { state, prune = true, pruneKinds = KINDS_HOLDING_DATA, ticked, wasThere } = deleting;
  const isLeaving = (effect: HelmEffect) => isDeletion(effect) && !effect.isReplaced;
  const leaving = effects.filter(isLeaving).flatMap(({ before }) => before ?? []);
  const leftOver = wasThere ? [] : await leftOverIn(target, state, effects, signal);
  const records = state.revisions.map(({ type, metadata }) =>
    refOf(cluster.alias, { ...type, metadata }),
  );
  const replacing = effects.filter((effect) => replacesData(target, effect));
  const blocking = replacing.flatMap(({ before }) => before ?? []);
  const others = effects.filter((effect) => !replacing.includes(effect));
  const hooks = others.filter(({ hook }) => hook).map(({ ref }) => ref);
  const isChosen = choiceOf(pruneKinds, ticked);
  const source: ReleaseSource = { type: 'release', target, kept: deleting.kept, wasThere };
  const judging: Judging = {
    cluster,
    survivors: [
      ...others
        .filter((effect) => !isDeletion(effect) && !effect.hook)
        .map(({ ref, before, after }) => ({ ref, versions: [before ?? [], after ?? []].flat() })),
      ...(deleting.isUninstall ? [] : [...records, ...hooks].map((ref) => ({ ref, versions: [] }))),
    ],
    records: [...records, ...hooks],
    reasonToKeep: (object) => reasonToKeepInRelease(source, object),
    // What is left over was chosen when it left the chart.
    isChosen: (object) =>
      ticked ? isChosen(object) : prune && (leftOver.includes(object) || isChosen(object)),
    pods: wasThere ? 'reverted' : deleting.wait ? 'awaited' : undefined,
  };
  if (!prune && leaving.length > 0) throw needsPrune(target, leaving);
  const candidates = [...leaving, ...blocking, ...deleting.kept, ...leftOver];
  const orphans = (await judgeOrphans(candidates, judging, signal)).map((each) =>
    blocking.includes(each.object) ? asReplaced(each) : each,
  );
  const lastCheck = lastCheckOf(orphans, judging, source);
  const isLate = ({ object, isInUse }: Orphan) =>
    leftOver.includes(object) || (isInUse === true && judging.pods === 'awaited');
  const late = orphans.filter(isLate);
  const spared = new Set(
    orphans.filter((each) => each.fate !== 'pruned' || isLate(each)).map(({ ref }) => refKey(ref)),
  );
  const stages = pruneStages(late, lastCheck);
  return {
    orphans,
    effects: effects.flatMap((effect) => {
      const replaced = orphans.find(
        ({ isReplaced, object }) => isReplaced && object === effect.before,
      );
      if (replaced) return withVerdict(effect, replaced, lastCheck);
      if (!isLeaving(effect)) return effect;
      return spared.has(refKey(effect.ref)) ? [] : { ...effect, lastCheck };
    }),
    stages: deleting.wait && stages.length > 0 ? [{ type: 'awaitReady' }, ...stages] : stages,
    postponed: orphans
      .filter((each) =>
        each.fate === 'kept' ? each.isInUse : isLate(each) && !(ticked && each.reason),
      )
      .map(({ ref: { cluster, ...named }, object }) => ({ ...named, uid: object.metadata.uid })),
  };
}

export interface ReleaseSource extends Pick<Deleting, 'kept' | 'wasThere'> {
  readonly type: 'release';
  readonly target: ReleaseTarget;
}

export function reasonToKeepInRelease(
  { target, kept, wasThere }: ReleaseSource,
  object: KubeObject,
): string | undefined {
  if (wasThere?.has(refKey(refOf(target.cluster.alias, object))))
    return 'it was there before the change';
  if (kept.includes(object)) return 'it is marked for Helm to keep';
  // Helm puts no marks on what it makes for a hook.
  return isOfRelease(target, object) || isHook(object)
    ? reasonInMarks(object, helmManagersOf(object))
    : 'it no longer has the labels and annotations of the release';
}

function needsPrune({ cluster: { alias } }: ReleaseTarget, leaving: readonly KubeObject[]) {
  const names = listSome(leaving.map((object) => describeRef(refOf(alias, object))));
  return new OpsError('Blocked', `Nothing was changed: helm would delete ${names}.`, {
    cluster: alias,
    hint: 'Set "prune" to allow that.',
  });
}

/** What earlier runs did not delete only because a pod still used it. */
async function leftOverIn(
  { cluster }: ReleaseTarget,
  { revisions }: ReleaseState,
  effects: readonly HelmEffect[],
  signal: AbortSignal,
): Promise<KubeObject[]> {
  const touched = new Set(effects.map(({ ref }) => refKey(ref)));
  const noted = postponedIn(revisions.findLast(({ postponed }) => postponed)?.postponed)
    .map((each) => ({ ...each, cluster: cluster.alias }))
    .filter((ref) => !touched.has(refKey(ref)));
  const lives = await getObjects(cluster, noted, signal);
  return lives
    .filter((live) => live !== null)
    .filter(({ metadata }) => noted.some(({ uid }) => uid === metadata.uid));
}

/** Anyone who may write the record can damage the note. */
function postponedIn(text = '[]'): Postponed[] {
  try {
    const isWhole = (each: unknown): each is Postponed =>
      isRecord(each) &&
      [each.apiVersion, each.kind, each.name].every((part) => typeof part === 'string');
    return (parseJson(text) as unknown[]).filter(isWhole);
  } catch {
    return [];
  }
}
