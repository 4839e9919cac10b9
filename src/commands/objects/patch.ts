import * as vscode from 'vscode';
import { PatchEditors } from '../../editor/documents/patch-editors';
import { validatorFor } from '../../editor/ui/input-check';
import { runInteractively } from '../../editor/ui/notify';
import { ask } from '../../editor/ui/prompts';
import { labelOf } from '../../editor/ui/text';
import {
  checkPatch,
  defaultPatchType,
  OpsError,
  parseValue,
  planPatch,
  RENDERED,
  renderIfTemplate,
  type Source,
} from '../../ops';
import {
  argsOf,
  askable,
  boolean,
  command,
  dataOrText,
  expectedOf,
  oneOf,
  onRows,
  optional,
  performOne,
  targetsParam,
  planForEach,
  describeTargets,
  text,
  writeOptions,
  type Call,
} from '../framework';
import { readCallSource, templateParams } from '../manifests/source';

const PATCH_TYPES = {
  strategic: 'strategic',
  merge: 'merge',
  'json-merge': 'merge',
  json: 'json',
  'json-patch': 'json',
} as const;

const typeNames = oneOf(...(Object.keys(PATCH_TYPES) as (keyof typeof PATCH_TYPES)[]));
const patchTypeArg = typeNames
  .transform((name) => PATCH_TYPES[name])
  .meta({ title: expectedOf(typeNames) });

const patchable = targetsParam({ verb: 'patch' });
const patchTypeParam = optional(
  'patchType',
  patchTypeArg,
  '`strategic`, `merge` (`json-merge`) or `json` (`json-patch`). Default: `json` for a list, `merge` for a custom resource, else `strategic`.',
);

const validateArg = optional(
  'validate',
  boolean,
  'Refuse an unknown field, which is otherwise dropped with a warning. Default: only in the editor.',
);

const patchArg = optional('patch', dataOrText, 'An object or a list, or YAML or JSON text.');
const sourceArg = optional(
  'source',
  text,
  'Instead of `patch`: a file, absolute or relative to the workspace folder, or an `https://` URL.',
);

/** The patch. It is null when the user wants to write it in an editor. */
const patchParam = askable<{ readonly value: unknown } | null>({
  args: argsOf(patchArg, sourceArg, templateParams),
  given: async (call) => {
    const [given, source] = [call.given(patchArg), call.given(sourceArg)];
    if (given !== undefined && source)
      throw new OpsError('InvalidArgument', 'Give "patch" or "source", not both.');
    if (source) return { value: patchIn(await readCallSource(call, source)) };
    if (given === undefined) return undefined;
    if (typeof given !== 'string') return { value: given };
    return {
      value: patchIn(await renderIfTemplate({ text: given }, await call.value(templateParams))),
    };
  },
  ask: async (call) => {
    const line = await askForPatch(call);
    return line.trim() ? { value: parseValue(line) } : null;
  },
});

function patchIn({ text, file, generated }: Source): unknown {
  return parseValue(text, generated ? `${file ?? 'patch'}${RENDERED}` : file);
}

async function askForPatch(call: Call): Promise<string> {
  const targets = await call.value(patchable);
  const [{ cluster, ref }] = targets;
  const isOne = targets.length === 1;
  const patchType = await call.value(patchTypeParam);
  return ask({
    title: `Patch ${describeTargets(targets)} on ${await labelOf(cluster)}`,
    placeHolder: 'metadata: {labels: {tier: web}}',
    prompt: `One line of YAML or JSON.${isOne ? ' Leave it empty to write a longer patch in an editor.' : ''}`,
    check: validatorFor((line) => {
      if (isOne && !line.trim()) return;
      const value = parseValue(line);
      checkPatch(value, patchType ?? defaultPatchType(ref, value));
    }),
  });
}

export const patch = command({
  id: 'patch',
  title: 'Patch…',
  icon: 'diff-modified',
  summary: 'Changes some fields of an object.',
  returns: 'an Outcome',
  effect: 'write',
  menus: onRows({ verb: 'patch', section: 'edit', order: 1 }),
  params: {
    targets: patchable,
    patchType: patchTypeParam,
    fieldManager: optional('fieldManager', text, 'Default: `kubeops`.'),
    subresource: optional(
      'subresource',
      oneOf('status', 'scale', 'resize'),
      'Patch this subresource: `status`, `scale` or `resize`.',
    ),
    validate: askable({
      args: validateArg.args,
      given: (call) => call.given(validateArg),
      ask: () => true,
      otherwise: () => false,
    }),
    options: writeOptions,
    body: patchParam,
  },
  run: async ({ targets, body, options, ...request }, call) => {
    const [{ cluster, ref }] = targets;
    if (!body) return call.services.use(PatchEditors).open(cluster, ref, request);
    call.policy.admitPatch?.(body.value);
    const plan = await planForEach(call, targets, (_cluster, each, signal) =>
      planPatch(cluster, each, { ...request, patch: body.value }, signal),
    );
    return performOne(call, plan, {
      ...options,
      follow: true,
      review: { by: 'diff', action: `Patch on ${cluster.alias}` },
    });
  },
});

const IN_A_PATCH_EDITOR = 'resourcePath in kubeops.patchEditors';

export const sendPatch = command({
  id: 'sendPatch',
  title: 'Preview and Send Patch',
  icon: 'play',
  effect: 'write',
  palette: IN_A_PATCH_EDITOR,
  menus: [{ menu: 'editor/title', when: IN_A_PATCH_EDITOR, group: 'navigation' }],
  keybinding: {
    key: 'ctrl+enter',
    mac: 'cmd+enter',
    when: `editorTextFocus && ${IN_A_PATCH_EDITOR}`,
  },
  params: {},
  run: async (_values, { services, uris }) => {
    const editor = services
      .use(PatchEditors)
      .find(uris[0] ?? vscode.window.activeTextEditor?.document.uri);
    if (!editor)
      throw new OpsError('InvalidArgument', 'The active editor was not opened by "Patch…".');
    await runInteractively('patch', {
      ...editor.target,
      ...editor.options,
      patch: editor.document.getText(),
    });
  },
});
