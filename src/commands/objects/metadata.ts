import * as vscode from 'vscode';
import { ask, pick, type Choice } from '../../editor/ui/prompts';
import { labelOf } from '../../editor/ui/text';
import {
  describeAll,
  isSecretMask,
  maskSecret,
  planMetadata,
  requireObject,
  type MetadataEdit,
  type MetadataField,
} from '../../ops';
import {
  command,
  onRows,
  optional,
  performOne,
  scalarsAsText,
  targetsParam,
  textList,
  writeOptions,
  type Call,
  type Command,
  type Target,
} from '../framework';

const LONGEST_SHOWN = 200;

type Step = () => MetadataEdit | Promise<MetadataEdit>;

function metadataCommand(id: string, title: string, field: MetadataField, order: number): Command {
  return command({
    id,
    title,
    icon: 'tag',
    summary: `Sets and removes ${field}. It is not an error to remove one that does not exist.`,
    returns: 'an Outcome',
    effect: 'write',
    menus: onRows({ verb: 'patch', section: 'edit', order, more: true }),
    params: {
      targets: targetsParam({ verb: 'patch' }),
      set: optional(
        'set',
        scalarsAsText,
        'Keys and their values. A number or a boolean is converted to a string.',
      ),
      remove: optional('remove', textList, 'Keys.'),
      options: writeOptions,
    },
    run: async ({ targets, options, ...edit }, call) => {
      const [{ cluster }] = targets;
      const refs = targets.map(({ ref }) => ref);
      const plan = await call.work(`Reading from ${cluster.alias}`, (signal) =>
        planMetadata(cluster, refs, field, edit, signal),
      );
      return performOne(call, plan, options);
    },
    interact: async (values, call, run) =>
      (values.set ?? values.remove)
        ? run()
        : run({ ...values, ...(await askForEdit(call, values.targets, field)) }),
  });
}

export const label = metadataCommand('label', 'Labels…', 'labels', 2);
export const annotate = metadataCommand('annotate', 'Annotations…', 'annotations', 3);

/** Shows what is there. Of several objects, it shows the entries that all of them have. */
async function askForEdit(
  call: Call,
  targets: readonly [Target, ...Target[]],
  field: MetadataField,
): Promise<MetadataEdit> {
  const [{ cluster }] = targets;
  const title = `${call.title} of ${describeAll(targets.map(({ ref }) => ref))} on ${await labelOf(cluster)}`;
  const load = async (signal: AbortSignal): Promise<Choice<Step>[]> => {
    const objects = await Promise.all(
      targets.map(({ ref }) => requireObject(cluster, ref, signal)),
    );
    const maps = objects.map((object) => maskSecret(object).metadata[field] ?? {});
    return Object.entries(maps[0] ?? {})
      .filter(([key, value]) => maps.every((map) => map[key] === value))
      .map(([key, value]) => ({
        label: key,
        description: value.slice(0, LONGEST_SHOWN),
        value: () => askAboutEntry(title, key, value),
      }));
  };
  const step = await pick(load, {
    title,
    placeholder: 'Choose one to change or remove it, or type key=value',
    typed: typedEdit,
  });
  return step();
}

/** kubectl's spelling: `key=value` sets and `key-` removes. */
function typedEdit(typed: string): Choice<Step> | undefined {
  const [, key, value] = /^\s*([-./\w]+?)\s*(?:=(.*)|-\s*)$/.exec(typed) ?? [];
  if (!key) return undefined;
  return value === undefined
    ? { label: `Remove ${key}`, value: () => ({ remove: [key] }) }
    : { label: `Set ${key} to "${value.trim()}"`, value: () => ({ set: { [key]: value.trim() } }) };
}

async function askAboutEntry(title: string, key: string, value: string): Promise<MetadataEdit> {
  const change = async () => ({
    set: {
      [key]: await ask({
        title,
        prompt: `The value of ${key}.`,
        value: isSecretMask(value) ? '' : value,
      }),
    },
  });
  const steps: Choice<Step>[] = [
    // An input box would join the lines of a longer value.
    ...(value.includes('\n')
      ? []
      : [{ label: 'Change Value…', iconPath: new vscode.ThemeIcon('edit'), value: change }]),
    { label: 'Remove', iconPath: new vscode.ThemeIcon('trash'), value: () => ({ remove: [key] }) },
  ];
  return (await pick(steps, { title, placeholder: key }))();
}
