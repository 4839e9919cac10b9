import * as vscode from 'vscode';
import { Applications } from '../../editor/applications/applications';
import { saveConsentsOf } from '../../editor/manifests/consent';
import { ApplyOnSave } from '../../editor/manifests/on-save';
import { showRendered } from '../../editor/manifests/preview-rendered';
import { IN_MANIFEST } from '../../editor/manifests/status';
import { FileTargets } from '../../editor/manifests/targets';
import { TemplateVariables } from '../../editor/manifests/variables';
import { pickNamespace } from '../../editor/connection/namespaces';
import { announce } from '../../editor/ui/notify';
import { pick } from '../../editor/ui/prompts';
import { PROTECTION_WORDS } from '../../editor/ui/text';
import {
  allowSaves,
  describeDestination,
  describeSet,
  environmentsWith,
  OpsError,
  type FileTarget,
} from '../../ops';
import {
  argsOf,
  askable,
  boolean,
  clusterArg,
  clusterParam,
  command,
  missing,
  optional,
  orAsk,
  text,
  type Call,
} from '../framework';
import { sourceArg, sourceUri } from './input';
import { inEditor } from './menus';
import { pickFile } from './pick-file';

const IN_TEMPLATE = String.raw`resourceFilename =~ /\.(ya?ml|json)\.(j2|jinja2?)$/`;
const IN_GENERATOR = String.raw`${IN_TEMPLATE} || resourceFilename =~ /^(kustomization|Chart|values.*)\.ya?ml$/ || resourceDirname =~ /[\\/]templates$/ && resourceExtname =~ /^\.(ya?ml|tpl)$/`;

const fileParam = askable({
  args: [{ ...sourceArg, doc: 'The file. Interactively, the one in the active editor.' }],
  given: (call) => {
    const source = call.given(sourceArg);
    return source ? sourceUri(source) : call.uris[0];
  },
  ask: () => vscode.window.activeTextEditor?.document.uri ?? Promise.reject(missing('source')),
});

const fileNamespace = orAsk(
  optional('namespace', text, 'The namespace for objects that have none.'),
  async (call) => pickNamespace(call.services, await call.value(clusterParam), call.title),
);

/** The destination is asked for only if it is needed. */
const targetedFile = { ...fileParam, args: argsOf(fileParam, clusterArg, fileNamespace) };

async function chooseDestination(call: Call, uri: vscode.Uri): Promise<FileTarget> {
  if (call.args.connection)
    throw new OpsError('InvalidArgument', 'A target takes an alias, not a "connection".');
  const { alias } = await call.value(clusterParam);
  const destination = { cluster: alias, namespace: await call.value(fileNamespace) };
  await call.services.use(FileTargets).choose(uri, destination);
  call.services.use(ApplyOnSave).forgetResult(uri);
  return { ...destination, onSave: false };
}

async function setOnSave(call: Call, uri: vscode.Uri, on: boolean): Promise<boolean> {
  const { services } = call;
  const targets = services.use(FileTargets);
  if (on) {
    if (!vscode.workspace.isTrusted)
      throw new OpsError('Blocked', 'Apply-on-save needs a trusted workspace.');
    const named = call.args.cluster ?? call.args.namespace;
    const target = (named ? undefined : targets.of(uri)) ?? (await chooseDestination(call, uri));
    const cluster = await services.clusters.open(target.cluster);
    const protection = PROTECTION_WORDS[await cluster.connection.protection()];
    if (protection) {
      throw new OpsError(
        'Protected',
        `Apply-on-save stays off: ${cluster.alias} is ${protection}.`,
      );
    }
    // Turning a workspace's rule back on for one file is no consent to the whole rule.
    const route = { file: uri.toString(), target, server: cluster.connection.server };
    if (!target.rule) await allowSaves(saveConsentsOf(services), route);
  }
  await targets.setOnSave(uri, on);
  services.use(ApplyOnSave).forgetResult(uri);
  return on;
}

const announceOnSave = (on: boolean) =>
  announce(`Apply-on-save is ${on ? 'on' : 'off'} for this file`);

export const chooseTarget = command({
  id: 'chooseTarget',
  title: "Choose File's Target…",
  summary: 'Sets the cluster and namespace that a file is applied to from the editor.',
  effect: 'read',
  palette: IN_MANIFEST,
  params: { uri: targetedFile },
  run: async ({ uri }, call) => {
    await chooseDestination(call, uri);
  },
  interact: async ({ uri }, call, run) => {
    const targets = call.services.use(FileTargets);
    const target = targets.of(uri);
    const choice = (label: string, icon: string, value: () => Promise<unknown>) => ({
      label,
      iconPath: new vscode.ThemeIcon(icon),
      value,
    });
    const applications = call.services.use(Applications);
    const application = target?.environment && applications.require(target.environment.application);
    const environments = application ? environmentsWith(application, uri.fsPath) : [];
    const choices = [
      ...environments.map((each) => ({
        ...choice(describeSet(each), each === target?.environment ? 'check' : 'blank', () =>
          applications.choose(each),
        ),
        description: describeDestination(each),
      })),
      choice('Choose Cluster and Namespace…', 'server-environment', run),
      choice(`Turn ${target?.onSave ? 'Off' : 'On'} Apply on Save`, 'save', () =>
        setOnSave(call, uri, !target?.onSave).then(announceOnSave),
      ),
      ...(target && !target.rule && !target.environment
        ? [choice('Forget This Target', 'discard', () => targets.forget(uri))]
        : []),
    ];
    const placeholder = target
      ? `This file goes to ${describeDestination(target)}`
      : 'No cluster or namespace is chosen for this file';
    const act = await pick(choices, { title: call.title, placeholder });
    await act();
  },
});

export const toggleApplyOnSave = command({
  id: 'toggleApplyOnSave',
  title: 'Toggle Apply on Save',
  summary: 'Turns apply on save on or off for one file.',
  returns: 'whether it is now on',
  effect: 'read',
  palette: IN_MANIFEST,
  menus: [inEditor(4)],
  params: {
    uri: targetedFile,
    enabled: optional('enabled', boolean, 'Default: the opposite of what it is.'),
  },
  run: ({ uri, enabled }, call) =>
    setOnSave(call, uri, enabled ?? !call.services.use(FileTargets).of(uri)?.onSave),
  show: announceOnSave,
});

export const previewRendered = command({
  id: 'previewRendered',
  title: 'Preview Rendered Manifest',
  icon: 'open-preview',
  summary:
    'Shows the rendered text of a Jinja template, a kustomization or a Helm chart, and keeps it up to date.',
  effect: 'read',
  palette: IN_GENERATOR,
  menus: [{ menu: 'editor/title', when: IN_GENERATOR, group: 'navigation@2' }],
  params: { uri: fileParam },
  run: async ({ uri }, call) => {
    await vscode.workspace.openTextDocument(uri);
    await showRendered(call.services, uri);
  },
});

export const chooseVariables = command({
  id: 'chooseVariables',
  title: 'Choose Template Variables…',
  summary: "Chooses the YAML or JSON file that holds a template's variables in the editor.",
  effect: 'read',
  palette: IN_TEMPLATE,
  menus: [inEditor(5, IN_TEMPLATE)],
  params: {
    uri: fileParam,
    variables: orAsk(
      optional(
        'variables',
        text.transform(sourceUri).meta({ title: 'a path' }),
        'The file of variables. Without it, a call clears the choice.',
      ),
      (call) => pickFile(call, '**/*.{yaml,yml,json}'),
    ),
  },
  run: ({ uri, variables }, { services }) => services.use(TemplateVariables).choose(uri, variables),
});
