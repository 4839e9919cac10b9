// What differs between two pod templates, in a few words each: `image 1 → 2`, `command added`.
import {
  describeSteps,
  differencesAt,
  isItemStep,
  pathIn,
  type Difference,
  type Shape,
  type Steps,
} from '../fields';
import { maskText, shorten, type PodTemplateSpec } from '../model';

export const TEMPLATE: Steps = ['f:spec', 'f:template'];

export const LONGEST_VALUE = 60;
export const RESTARTED_AT = 'f:kubectl.kubernetes.io/restartedAt';
const MAPS_OF_ITEMS = ['f:annotations', 'f:labels', 'f:limits', 'f:requests', 'f:data'];
/** People put passwords in these, and a phrase may end up in a log. */
const UNQUOTED = ['f:value', 'f:annotations'];

export interface TemplateChange {
  /** From the template. */
  readonly steps: Steps;
  readonly phrase: string;
  readonly isRemoval: boolean;
}

export function templateChanges(
  from: PodTemplateSpec,
  to: PodTemplateSpec,
  shape: Shape,
): TemplateChange[] {
  const isAlone = [from, to].every(({ spec }) => spec?.containers.length === 1);
  const changes = differencesAt({ steps: [], from, to }, shape).map((difference) => {
    const steps = outermost(difference, difference.from === undefined ? from : to);
    const phrase = steps.includes(RESTARTED_AT)
      ? 'restarted'
      : `${fieldName(steps, isAlone)} ${whatBecameOf(difference)}`;
    return { steps, phrase, isRemoval: difference.to === undefined };
  });
  return [...new Map(changes.map((change) => [change.phrase, change])).values()];
}

/** A probe that is new is one change, and not one for each of its fields. */
export function outermost({ steps, from, to }: Difference, lacking: object): Steps {
  if (from !== undefined && to !== undefined) return steps;
  let length = pathIn(lacking, steps).length + 1;
  while (isItemStep(steps[length]) || MAPS_OF_ITEMS.includes(steps[length - 1] ?? '')) length++;
  return steps.slice(0, length);
}

/** `env[MODE]`, or with several containers, `env[MODE] of main`. */
export function fieldName(steps: Steps, isOnlyContainer: boolean): string {
  const inner =
    steps.length > 1 && /^f:(spec|metadata)$/.test(steps[0] ?? '') ? steps.slice(1) : steps;
  const [list = '', item = '', ...within] = inner;
  if (!/^f:(containers|initContainers)$/.test(list) || !isItemStep(item))
    return describeSteps(inner);
  const container = describeSteps([item]).slice(1, -1);
  if (within.length === 0) return `${list === 'f:containers' ? '' : 'init '}container ${container}`;
  const field = describeSteps(within).replace(/^resources\.|\.value$/, '');
  return isOnlyContainer && list === 'f:containers' ? field : `${field} of ${container}`;
}

function whatBecameOf(difference: Difference): string {
  const { steps, from, to } = difference;
  if (from === undefined) return 'added';
  if (to === undefined) return 'removed';
  if (steps.some((step) => UNQUOTED.includes(step))) return 'changed';
  return quoteBoth(difference)?.join(' → ') ?? 'changed';
}

/** The old and the new value, if both can be told apart in a few words. */
export function quoteBoth({ steps, from, to }: Difference): [string, string] | undefined {
  const [was, is] = [from, to].map(quotable);
  if (was === undefined || is === undefined) return undefined;
  const [wasIn, isIn] = [was, is].map(repositoryOf);
  const start = steps.at(-1) === 'f:image' && wasIn && wasIn === isIn ? wasIn.length : 0;
  const short = (value: string) => shorten(value.slice(start), LONGEST_VALUE);
  return short(was) === short(is) ? undefined : [short(was), short(is)];
}

export function quotable(value: unknown): string | undefined {
  if (typeof value === 'string') return value.includes('\n') ? undefined : maskText(value);
  return typeof value === 'number' || typeof value === 'boolean' ? String(value) : undefined;
}

/** With the sign that its tag or digest follows. */
function repositoryOf(image: string): string | undefined {
  return /^(?:[^/]*\/)*[^/:@]+[:@]/.exec(image)?.[0];
}
