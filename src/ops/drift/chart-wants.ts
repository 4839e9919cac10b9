// What a chart wants of its release, by the plan of an upgrade.
import { isDeepStrictEqual } from 'node:util';
import { previewEffect } from '../commit';
import {
  hadSubcharts,
  hasSubcharts,
  objectsOfRelease,
  readRecord,
  revisionsOfRelease,
} from '../helm';
import {
  delay,
  groupKind,
  refKey,
  refOf,
  type KubeObject,
  type Ref,
  type ReleaseName,
} from '../model';
import { changesOf, isDeletion, type HelmEffect, type Plan } from '../plan';
import type { Wanted } from './chart-member';
import { differsOnlyByChance } from './volatile';

export interface ChartWants {
  readonly members: readonly (Wanted & { readonly ref: Ref })[];
  /** A hook is no part of what runs, and matters only if it has changed. */
  readonly changedHooks: readonly HelmEffect[];
  readonly orphans: readonly Ref[];
  readonly fault?: string;
}

export interface ChartSource {
  readonly release: ReleaseName;
  readonly folder: string;
  readonly planUpgrade: (signal: AbortSignal) => Promise<Plan>;
}

/** By `keyOf`. */
type Objects = ReadonlyMap<string, KubeObject>;

export async function readWants(source: ChartSource, signal: AbortSignal): Promise<ChartWants> {
  const plan = await source.planUpgrade(signal);
  const renderedAt = Date.now();
  const { cluster } = plan;
  const latest = (await revisionsOfRelease(cluster, source.release, signal)).at(-1);
  const effects = effectsIn(plan);
  const wants: ChartWants = {
    members: effects.flatMap(({ rendered, ...effect }) =>
      rendered && !effect.hook ? { ...effect, rendered } : [],
    ),
    changedHooks: effects.filter(
      (each) => each.hook && previewEffect(each).action === 'configured',
    ),
    // What is in a hook's way is still in the chart.
    orphans: (plan.orphans ?? []).flatMap(({ ref, isReplaced }) => (isReplaced ? [] : ref)),
    fault: latest?.status === 'failed' ? `revision ${latest.revision} failed` : undefined,
  };
  const isRepeat = changesOf(plan).some((each) => each.type === 'release' && each.hasSameSource);
  if (!latest || !isRepeat) return wants;

  const record = await readRecord(cluster, latest, signal);
  const listed = await objectsOfRelease(cluster, record, signal);
  const stored = new Map([
    ...listed.map((object) => [refKey(refOf(cluster.alias, object)), object] as const),
    ...effects.flatMap((each) =>
      each.hook?.previous ? [[keyOf(each), each.hook.previous] as const] : [],
    ),
  ]);
  const first = renderOf(plan);
  if (isDeepStrictEqual(stored, first)) return wants;
  if (!hadSubcharts(record) && !(await hasSubcharts(source.folder)))
    return asStored(wants, { listed, stored, first, second: stored }, cluster.alias);
  // A subchart may have changed, so only another render can tell what is chance. It needs another second.
  await delay(Math.max(0, renderedAt + 1000 - Date.now()), signal);
  const second = renderOf(await source.planUpgrade(signal));
  return asStored(wants, { listed, stored, first, second }, cluster.alias);
}

function effectsIn(plan: Plan): HelmEffect[] {
  return changesOf(plan).flatMap((each) =>
    each.type === 'helmEffect' && !isDeletion(each) ? each : [],
  );
}

/** A hook may have no name but the one that the server gives it. */
function keyOf({ ref, after }: HelmEffect): string {
  return refKey({ ...ref, name: ref.name || (after?.metadata.generateName ?? '') });
}

function renderOf(plan: Plan): Objects {
  return new Map(
    effectsIn(plan).flatMap((each) => {
      const object = each.hook ? each.after : each.rendered;
      return object ? [[keyOf(each), object] as const] : [];
    }),
  );
}

interface Renders extends Readonly<Record<'stored' | 'first' | 'second', Objects>> {
  /** The stored objects that are not hooks. */
  readonly listed: readonly KubeObject[];
}

/** Puts what the release has stored in the place of what each render makes anew. */
function asStored(wants: ChartWants, renders: Renders, alias: string): ChartWants {
  const { listed, stored, first, second } = renders;
  const isAsStored = (key: string) =>
    second === stored || differsOnlyByChance(stored.get(key), first.get(key), second.get(key));
  const hasChanceName = ({ ref }: { ref: Ref }) => !second.has(refKey(ref));
  const renamed = new Set(wants.members.filter(hasChanceName).map(({ ref }) => groupKind(ref)));
  const kept = listed
    .map((rendered) => ({ ref: refOf(alias, rendered), rendered }))
    .filter(({ ref }) => !first.has(refKey(ref)) && renamed.has(groupKind(ref)));
  const names = new Set(kept.map(({ ref }) => refKey(ref)));
  const members = wants.members
    .filter((each) => !hasChanceName(each))
    .map((each) => {
      const key = refKey(each.ref);
      return isAsStored(key) ? { ...each, stored: stored.get(key) } : each;
    });
  return {
    ...wants,
    members: [...members, ...kept],
    changedHooks: wants.changedHooks.filter((each) => !isAsStored(keyOf(each))),
    orphans: wants.orphans.filter((ref) => !names.has(refKey(ref))),
  };
}
