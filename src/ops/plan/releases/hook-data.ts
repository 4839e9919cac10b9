// Helm deletes an object to make way for the hook of its name. That is harmless only if it holds no data.
import {
  describeRef,
  isHook,
  isSecret,
  type KubeObject,
  type NoticeCode,
  type ReleaseName,
} from '../../model';
import type { HelmEffect } from '../change';
import type { LastCheck } from '../last-check';
import type { Orphan } from '../plan';
import { holdsData } from '../pruning';
import { overlaid } from './effects';
import { isOfRelease } from './state';

/** Whether a hook would delete data that the chart cannot give again. */
export function replacesData(release: ReleaseName, effect: HelmEffect): boolean {
  const { isReplaced, before } = effect;
  if (!isReplaced || !before || !holdsData(before)) return false;
  return !isSecret(before) || !(isOfRelease(release, before) || isLeftByHook(before, effect));
}

/** Helm puts no marks on a hook, and someone else's Secret has a hook's annotation once it was spared. */
function isLeftByHook(secret: KubeObject, { hook, after }: HelmEffect): boolean {
  const given = new Set([hook?.previous, after].flatMap(keysOf));
  return isHook(secret) && keysOf(secret).every((key) => given.has(key));
}

function keysOf(secret: KubeObject | null | undefined): string[] {
  return [secret?.data, secret?.stringData].flatMap((values) => Object.keys(values ?? {}));
}

/** A hook cannot wait for the pods that use its object to go. */
export function asReplaced(orphan: Orphan): Orphan {
  const isHeld = orphan.fate === 'pruned' && orphan.isInUse;
  const held = isHeld && ({ fate: 'kept', reason: 'a pod still uses it' } as const);
  return { ...orphan, ...held, isInUse: undefined, isReplaced: true };
}

/** The effect of a hook, once the object in its way has been judged. */
export function withVerdict(
  effect: HelmEffect,
  { ref, object: live, reason }: Orphan,
  lastCheck: LastCheck,
): HelmEffect {
  const { after, hook } = effect;
  const saying = (code: NoticeCode, news: string) => [
    ...(effect.notices ?? []).filter((each) => each.code !== 'HookDeletes'),
    { code, ref, message: `${describeRef(ref)} ${news}.` },
  ];
  if (!reason) {
    const news = 'is deleted to run the hook of that name, and its data is lost';
    return { ...effect, losesData: true, lastCheck, notices: saying('HookDeletes', news) };
  }
  const hasRunBefore = hook?.previous && isHook(live);
  return {
    ...effect,
    after: !after ? live : hook && !hasRunBefore ? overlaid(live, after) : after,
    hook: hook && { previous: hasRunBefore ? hook.previous : live },
    isReplaced: false,
    isSpared: true,
    notices: saying('NotPruned', `is kept and is updated in place by its hook, because ${reason}`),
  };
}
