import { ask, pick } from '../../editor/ui/prompts';
import {
  describeRef,
  formatTaint,
  NODE,
  OpsError,
  planTaint,
  planUntaint,
  requireObject,
  TAINT_EFFECTS,
  type Taint,
} from '../../ops';
import {
  anyText,
  askable,
  command,
  group,
  missing,
  oneOf,
  onRows,
  optional,
  performOne,
  targetParam,
  text,
  writeOptions,
  type Call,
} from '../framework';

const node = targetParam({ kinds: [NODE] });
const effects = oneOf(...TAINT_EFFECTS);

const EFFECT_MEANINGS: Record<(typeof TAINT_EFFECTS)[number], string> = {
  NoSchedule: 'New pods need to tolerate it',
  PreferNoSchedule: 'New pods avoid the node if they can',
  NoExecute: 'Running pods that do not tolerate it are evicted too',
};

const NAME = '[A-Za-z0-9](?:[\\w.-]{0,61}[A-Za-z0-9])?';
const TAINT_TEXT = new RegExp(
  `^((?:[a-z0-9.-]+/)?${NAME})(?:=(${NAME})?)?(?::(${TAINT_EFFECTS.join('|')}))?$`,
);

const keyArg = optional('key', text, "The taint's key.");
const effectArg = optional('effect', effects, '`NoSchedule`, `PreferNoSchedule` or `NoExecute`.');
const parts = group({
  key: keyArg,
  value: optional('value', anyText, 'Its value, if it has one.'),
  effect: effectArg,
});

const newTaint = askable<Taint>({
  args: parts.args,
  given: async (call) => {
    const { key, value, effect } = await call.value(parts);
    return key && effect ? { key, value, effect } : undefined;
  },
  ask: async (call) => {
    const { key, value, effect } = await call.value(parts);
    const title = `Taint ${describeRef((await call.value(node)).ref)}`;
    const typed = key ? { key, value, effect } : await askTaint(title);
    return { ...typed, effect: typed.effect ?? effect ?? (await pickEffect(title)) };
  },
  otherwise: (call) => Promise.reject(missing(call.given(keyArg) ? 'effect' : 'key')),
});

async function askTaint(title: string) {
  const typed = await ask({
    title,
    placeHolder: 'dedicated=gpu',
    prompt: 'A key, key=value, or key=value:Effect.',
    check: (typed) =>
      TAINT_TEXT.test(typed.trim())
        ? undefined
        : 'A key and a value each have up to 63 letters, digits, "-", "_" and ".". A key may have a prefix/.',
  });
  const [, key = '', value, effect] = TAINT_TEXT.exec(typed.trim()) ?? [];
  return { key, value, effect };
}

function pickEffect(title: string): Promise<string> {
  const choices = TAINT_EFFECTS.map((value) => ({
    label: value,
    description: EFFECT_MEANINGS[value],
    value,
  }));
  return pick(choices, { title, placeholder: 'Effect', sticky: true });
}

const oldTaint = askable<{ key: string; effect?: string }>({
  args: [keyArg, { ...effectArg, doc: 'Default: every effect.' }],
  given: (call) => {
    const key = call.given(keyArg);
    return key ? { key, effect: call.given(effectArg) } : undefined;
  },
  ask: pickTaint,
});

async function pickTaint(call: Call): Promise<Taint> {
  const { cluster, ref } = await call.value(node);
  const load = async (signal: AbortSignal) => {
    const { spec } = await requireObject(cluster, { ...ref, ...NODE }, signal);
    if (!spec?.taints?.length) throw new OpsError('NotFound', `${describeRef(ref)} has no taints.`);
    return spec.taints.map((value) => ({ label: formatTaint(value), value }));
  };
  return pick(load, { title: `Remove a Taint from ${describeRef(ref)}` });
}

export const taint = command({
  id: 'taint',
  title: 'Add Taint…',
  summary: 'Taints a node, replacing a taint of the same key and effect.',
  returns: 'an Outcome, whose `warnings` name the pods that `NoExecute` evicts',
  effect: 'write',
  menus: onRows({ kinds: [NODE], needs: 'patch', section: 'change', order: 2 }),
  params: { target: node, taint: newTaint, options: writeOptions },
  run: async ({ target: { cluster, ref }, taint, options }, call) => {
    const plan = await call.work(`Reading ${describeRef(ref)}`, (signal) =>
      planTaint(cluster, ref.name, taint, signal),
    );
    const review = { by: 'notice', action: 'Taint and Evict' } as const;
    return performOne(call, plan, { ...options, review });
  },
});

export const untaint = command({
  id: 'untaint',
  title: 'Remove Taint…',
  summary: "Removes a node's taints by key, or by key and effect.",
  returns: 'an Outcome',
  effect: 'write',
  menus: onRows({ kinds: [NODE], state: 'tainted', needs: 'patch', section: 'change', order: 3 }),
  params: { target: node, taint: oldTaint, options: writeOptions },
  run: async ({ target: { cluster, ref }, taint, options }, call) => {
    const plan = await call.work(`Reading ${describeRef(ref)}`, (signal) =>
      planUntaint(cluster, ref.name, taint, signal),
    );
    return performOne(call, plan, options);
  },
});
