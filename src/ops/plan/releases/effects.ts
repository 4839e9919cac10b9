// From helm's dry run to what a review shows: one effect for each object that helm touches.
import { isDeepStrictEqual } from 'node:util';
import { getObjects } from '../../cluster';
import { overlay, shapeOf } from '../../fields';
import {
  objectsOfRelease,
  type DryRunWrite,
  type HelmDryRun,
  type ReleaseRecord,
} from '../../helm';
import {
  CRD,
  describeRef,
  describeRefOn,
  isHook,
  KEEP_ANNOTATION,
  refKey,
  refOf,
  sameKind,
  withoutNulls,
  type KubeObject,
  type Notice,
  type Ref,
} from '../../model';
import type { HelmEffect } from '../change';
import { ifReadable } from '../optional';
import { fixFor } from './refusals';
import { isOfRelease, type ReleaseTarget } from './state';

type Contents = Pick<ReleaseRecord, 'manifest' | 'hooks'>;

export interface Tried {
  readonly dryRun: HelmDryRun;
  /** Whose hooks run. It is absent if none do. */
  readonly event?: 'install' | 'upgrade' | 'rollback' | 'delete';
  readonly previous?: Contents;
  /** There is none after an uninstall. */
  readonly next?: Contents;
}

interface RunningHook {
  readonly ref: Ref;
  readonly object: KubeObject;
  /** Such as `pre-upgrade`. */
  readonly events: readonly string[];
}

/** Rejects if the server has refused a write, and nothing in the real run could fix that. */
export async function effectsOf(
  target: ReleaseTarget,
  tried: Tried,
  signal: AbortSignal,
): Promise<HelmEffect[]> {
  const { cluster } = target;
  const { dryRun, event, previous, next } = tried;
  const [listed, allHooks, formerHooks] = await Promise.all([
    objectsOfRelease(cluster, { ...target, manifest: next?.manifest }, signal),
    hooksOf(target, next ?? previous, signal),
    hooksOf(target, previous, signal),
  ]);
  const hooks = allHooks
    .map((hook) => ({
      ...hook,
      events: hook.events.filter((each) => each.endsWith(`-${String(event)}`)),
    }))
    .filter(({ events }) => events.length > 0);
  const preHooks = hooks.filter(({ events }) => events.some(isPre)).map(({ ref }) => ref);
  const rendered = new Map(listed.map((object) => [refKey(refOf(cluster.alias, object)), object]));
  const effects = new Map<string, HelmEffect>();
  // Helm 3 does not write an object that it finds unchanged.
  for (const [key, object] of rendered) {
    const before = dryRun.seen.get(key);
    if (!before) continue;
    const ref = refOf(cluster.alias, object);
    effects.set(key, {
      type: 'helmEffect',
      ref,
      before,
      after: before,
      warnings: [],
      rendered: object,
    });
  }
  for (const [index, write] of dryRun.writes.entries()) {
    const key = refKey(write.ref);
    const earlier = () => dryRun.writes.slice(0, index);
    effects.set(key, effectOf(write, rendered.get(key), earlier, preHooks));
  }

  const named = hooks.map(({ ref }) => ref).filter(({ name }) => name);
  const lives = (await ifReadable(getObjects(cluster, named, signal))) ?? [];
  const former = new Map(formerHooks.map((each) => [hookKey(each), each.object]));
  for (const hook of hooks) {
    const live = lives[named.indexOf(hook.ref)] ?? null;
    const shared = effects.get(hookKey(hook));
    effects.set(hookKey(hook), hookEffect(hook, live, former.get(hookKey(hook)) ?? null, shared));
  }
  return [...effects.values()];
}

/** What leaves the release, and is not even offered for deletion as it has helm's keep mark. */
export async function keptByHelm(
  target: ReleaseTarget,
  { dryRun, previous, event }: Tried,
  effects: readonly HelmEffect[],
  signal: AbortSignal,
): Promise<KubeObject[]> {
  const { cluster } = target;
  const touched = new Set(effects.map(({ ref }) => refKey(ref)));
  const isKept = (object: KubeObject) =>
    object.metadata.annotations?.[KEEP_ANNOTATION] !== undefined &&
    !touched.has(refKey(refOf(cluster.alias, object)));
  // An upgrade goes by the live object, and an uninstall by the manifest.
  if (event !== 'delete')
    return [...dryRun.seen.values()].filter((each) => isKept(each) && isOfRelease(target, each));
  if (!previous?.manifest?.includes(KEEP_ANNOTATION)) return [];
  const listed = await objectsOfRelease(
    cluster,
    { ...target, manifest: previous.manifest },
    signal,
  );
  const refs = listed.filter(isKept).map((each) => refOf(cluster.alias, each));
  return (await getObjects(cluster, refs, signal)).filter((live) => live !== null);
}

function effectOf(
  { ref, before, after, warnings, conflicts, refusal }: DryRunWrite,
  rendered: KubeObject | undefined,
  earlier: () => DryRunWrite[],
  preHooks: readonly Ref[],
): HelmEffect {
  const effect = { type: 'helmEffect', ref, before, after, warnings, conflicts, rendered } as const;
  if (!refusal) return effect;
  const cure = fixFor({ ref, refusal }, earlier(), preHooks);
  if (!cure)
    throw refusal.with(
      { cluster: ref.cluster, ref },
      `Nothing was changed. ${describeRefOn(ref)}: ${refusal.message}`,
    );
  // That the object's namespace or kind is yet to come needs no quoting, once for each object.
  const message =
    refusal.code === 'NotFound'
      ? `Not checked by the server yet: what needs ${cure}, which comes first.`
      : `${describeRef(ref)} is not checked: the server refuses it now, but ${cure} comes first and may change that. The server says: ${refusal.message}`;
  const written =
    after && before && rendered && after === before ? overlaid(before, rendered) : after;
  return { ...effect, after: written, notices: [{ code: 'Unchecked', ref, message }] };
}

export function overlaid(live: KubeObject, rendered: KubeObject): KubeObject {
  return overlay(live, withoutNulls(rendered), shapeOf(live));
}

async function hooksOf(
  target: ReleaseTarget,
  contents: Contents | undefined,
  signal: AbortSignal,
): Promise<RunningHook[]> {
  const read = (contents?.hooks ?? []).map(async ({ manifest, events }) =>
    (await objectsOfRelease(target.cluster, { ...target, manifest }, signal)).map((object) => ({
      ref: refOf(target.cluster.alias, object),
      object,
      events: events ?? [],
    })),
  );
  return (await Promise.all(read)).flat();
}

const isPre = (event: string) => event.startsWith('pre-');

function hookKey({ ref, object }: RunningHook): string {
  return refKey({ ...ref, name: ref.name || `${object.metadata.generateName ?? ''}*` });
}

/** `shared` is the effect on an object of the release that has the hook's name. */
function hookEffect(
  { ref, object, events }: RunningHook,
  live: KubeObject | null,
  previous: KubeObject | null,
  shared: HelmEffect | undefined,
): HelmEffect {
  const name = describeRef({ ...ref, name: ref.name || (object.metadata.generateName ?? '') });
  const change = previous && !isDeepStrictEqual(previous, object) ? ' has changed, and' : '';
  const notices: Notice[] = [
    { code: 'Hook', ref, message: `${name}${change} will run as a ${events.join(' and ')} hook.` },
  ];
  // Helm never deletes a CRD for a hook's sake.
  const isReplaced = live !== null && !sameKind(ref, CRD);
  if (isReplaced && !isHook(live))
    notices.push({
      code: 'HookDeletes',
      ref,
      message: `${name} exists and is not a hook. Helm deletes it to run the hook of that name.`,
    });
  const own = { type: 'helmEffect', ref, before: live, after: object, warnings: [] } as const;
  if (!shared) return { ...own, hook: { previous }, isReplaced, notices };
  const conflicts = events.some(isPre) ? undefined : shared.conflicts;
  return { ...shared, conflicts, isReplaced, notices: [...notices, ...(shared.notices ?? [])] };
}
