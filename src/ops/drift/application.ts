// How an application's environment stands: what an apply would change, and how its objects are.
import pLimit from 'p-limit';
import {
  observe,
  selectionsFor,
  type Cluster,
  type Lookup,
  type Pace,
  type Watch,
} from '../cluster';
import { previewDiff } from '../commit';
import { isStatus, unmetFields } from '../fields';
import { readinessOf, type Health, type HealthState } from '../health';
import { revisionsOfRelease } from '../helm';
import type { ResolvedManifest } from '../manifest';
import {
  controllerOf,
  isBuiltIn,
  qualifiedName,
  refKey,
  refOf,
  stringifyJson,
  withoutNulls,
  withoutServerFields,
  type Action,
  type ApplySet,
  type KubeObject,
  type Ref,
  type ReleaseName,
} from '../model';
import { isDeletion, listMembers, readParent, scopeOf, type HelmEffect, type Plan } from '../plan';
import { bundledShape } from '../schema';
import { standingOf, type Standing } from './standing';

const CONCURRENCY = 16;
const PACE: Pace = { shortestMs: 250, longestMs: 15_000 };
const WORST_FIRST: readonly HealthState[] = ['failed', 'progressing', 'terminating', 'unknown'];

export interface MemberStanding {
  readonly ref: Ref;
  readonly state: Standing['state'] | 'orphaned';
  /** Null if it is not there, and undefined if that is not known. */
  readonly live?: KubeObject | null;
  /** Why its state is unknown. */
  readonly error?: string;
  readonly isHook?: true;
}

export interface Survey {
  readonly members: readonly MemberStanding[];
  /** The kinds in which orphans could not be looked for. */
  readonly unread: readonly string[];
  /** What is wrong with it as a whole, though each object may be well. */
  readonly fault?: string;
}

export interface ApplicationStatus extends Survey {
  /** The worst of its objects', where one that is absent counts as unknown. */
  readonly health: HealthState;
  readonly members: readonly (MemberStanding & { readonly health?: Health })[];
  /** The cluster cannot be reached, so this is the last that is known. */
  readonly isStale: boolean;
}

export async function surveyManifests(
  cluster: Cluster,
  set: ApplySet,
  objects: readonly ResolvedManifest[],
  signal: AbortSignal,
): Promise<Survey> {
  const refs = objects.map(({ ref }) => ref);
  const [standings, { members, unread }] = await Promise.all([
    pLimit(CONCURRENCY).map(objects, async (each): Promise<MemberStanding> => {
      const standing = await standingOf(cluster, each, signal);
      const known =
        standing.state === 'unknown'
          ? { error: standing.error.message }
          : { live: standing.drift.live };
      return { ref: each.ref, state: standing.state, ...known };
    }),
    readParent(cluster, set, signal).then((parent) =>
      listMembers(cluster, set, parent, scopeOf(refs), signal),
    ),
  ]);
  const names = new Set(refs.map(refKey));
  const orphans = members
    .map((live) => ({ ref: refOf(cluster.alias, live), state: 'orphaned' as const, live }))
    .filter(({ ref, live }) => !names.has(refKey(ref)) && !controllerOf(live.metadata));
  return { members: [...standings, ...orphans], unread: unread.kinds };
}

const STATES: Partial<Record<Action, MemberStanding['state']>> = {
  unchanged: 'inSync',
  configured: 'differs',
  created: 'absent',
};

/** By what the plan of an upgrade would do. */
export async function surveyRelease(
  plan: Plan,
  release: ReleaseName,
  signal: AbortSignal,
): Promise<Survey> {
  const [{ attempts }, revisions] = await Promise.all([
    previewDiff(plan, undefined, signal),
    revisionsOfRelease(plan.cluster, release, signal),
  ]);
  const members = attempts.flatMap((attempt): MemberStanding | MemberStanding[] => {
    const { change } = attempt;
    if (change.type !== 'helmEffect' || !('result' in attempt) || isDeletion(change)) return [];
    // A hook is no part of what runs, and matters only if it has changed.
    if (change.hook)
      return attempt.result.action === 'configured'
        ? { ref: change.ref, state: 'differs', live: change.before, isHook: true }
        : [];
    const state = isOverlooked(change) ? 'differs' : STATES[attempt.result.action];
    return state ? { ref: change.ref, state, live: change.before } : [];
  });
  const orphans = (plan.pruning?.orphans ?? []).map(({ ref, object: live }): MemberStanding => ({
    ref,
    state: 'orphaned',
    live,
  }));
  const latest = revisions.at(-1);
  const fault = latest?.status === 'failed' ? `revision ${latest.revision} failed` : undefined;
  return { members: [...members, ...orphans], unread: [], fault };
}

/** Helm 3 compares a custom resource with the last revision's, and never with the live one. */
function isOverlooked({ after, rendered }: HelmEffect): boolean {
  if (!after || !rendered || isBuiltIn(after)) return false;
  const unmet = unmetFields(after, withoutNulls(rendered), bundledShape(after));
  return unmet.some((field) => !isStatus(field));
}

/**
 * Gives `show` each new status, until that returns something. The survey is made again whenever an
 * object has changed in more than its status.
 */
export function followApplication<R>(
  cluster: Cluster,
  takeSurvey: (signal: AbortSignal) => Promise<Survey>,
  show: (status: ApplicationStatus) => R | undefined,
  signal: AbortSignal,
): Promise<R> {
  let survey: Survey | undefined;
  let surveyed: string | undefined;
  const round = async ({ watch }: Lookup, again: () => void) => {
    survey ??= await takeSurvey(signal);
    surveyed ??= contentOf(survey.members);
    const status = statusOf(survey, watch);
    if (!status) return undefined;
    const content = contentOf(status.members);
    if (content === surveyed) return show(status);
    [survey, surveyed] = [undefined, content];
    again();
    return undefined;
  };
  return observe(cluster, signal, round, PACE);
}

function contentOf(members: readonly MemberStanding[]): string {
  return stringifyJson(members.map(({ live }) => live && withoutServerFields(live)));
}

/** Undefined while a watch loads. */
function statusOf({ members, unread, fault }: Survey, watch: Watch): ApplicationStatus | undefined {
  const selectionFor = selectionsFor(members.map(({ ref }) => ref));
  const feeds = members.map(({ ref }) => watch(selectionFor(ref)));
  if (feeds.some(({ state }) => state === 'loading')) return undefined;
  const judged = members.map((member, index) => {
    const feed = feeds[index];
    const live =
      feed?.state === 'live' ? (feed.items.get(qualifiedName(member.ref)) ?? null) : member.live;
    return { ...member, live, health: live ? readinessOf(live, watch) : undefined };
  });
  if (judged.some(({ live, health }) => live && !health)) return undefined;
  const isStale = feeds.some(({ state }) => state === 'stale');
  const states = new Set(
    judged
      .filter(({ state, isHook }) => state !== 'orphaned' && !isHook)
      .map(({ health }) => health?.state ?? 'unknown'),
  );
  if (fault) states.add('failed');
  const health = isStale ? 'unknown' : (WORST_FIRST.find((state) => states.has(state)) ?? 'ready');
  return { health, members: judged, unread, fault, isStale };
}
