import * as vscode from 'vscode';
import {
  ACTION_KEYS,
  configuredActions,
  HAS_ACTIONS,
  keyOfAction,
  type ConfiguredAction,
} from '../../editor/actions/configured';
import { requireConsent } from '../../editor/actions/consent';
import { runInLocalTerminal, runLocally } from '../../editor/actions/local';
import { PodTerminals } from '../../editor/pods/terminal';
import { answersTo } from '../../editor/ui/answers';
import { offering } from '../../editor/ui/notify';
import { pick } from '../../editor/ui/prompts';
import { labelOf } from '../../editor/ui/text';
import {
  accessContainer,
  cancelled,
  describeRef,
  exec,
  fillAction,
  isActionFor,
  isKind,
  listSome,
  OpsError,
  POD,
  requireObject,
  resolveContainer,
  runningPodOf,
  startShell,
  type ExecResult,
  type KubeObject,
} from '../../ops';
import {
  argsOf,
  askable,
  command,
  onKeys,
  onRows,
  optional,
  reading,
  targetParam,
  text,
  type Call,
  type Command,
  type Param,
  type Target,
} from '../framework';
import { showExecResult } from '../pods/exec';
import { KEYS, readAction, type OwnAction } from './setting';

const ICONS = { url: 'link-external', exec: 'package', local: 'terminal' };

const target = targetParam({ verb: 'get' });
const actionArg = optional('action', text, 'Its name in `kubeops.actions`.');
const keyArg = optional('key', text, 'Chooses the action by its key. Use it instead of `action`.');

const objectParam: Param<KubeObject> = {
  args: [],
  resolve: async (call) => reading(call, await call.value(target), requireObject),
};

function withSettingsButton(error: OpsError): OpsError {
  const open = () =>
    vscode.commands.executeCommand('workbench.action.openSettings', 'kubeops.actions');
  return offering(error, { 'Open Settings': open });
}

/** Those for the call's object, and those that are too broken to tell. */
async function candidates(call: Call): Promise<ConfiguredAction[]> {
  const { cluster, resource } = await call.value(target);
  const subject = { resource, object: await call.value(objectParam) };
  return configuredActions().filter((configured) => {
    const action = readAction(configured);
    return action instanceof OpsError || isActionFor(action, subject, cluster.discovery.known);
  });
}

async function pickAction(call: Call): Promise<ConfiguredAction> {
  const { cluster, ref } = await call.value(target);
  const choices = (await candidates(call)).map((value) => {
    const action = readAction(value);
    const choice = { label: value.name, value };
    if (action instanceof OpsError)
      return { ...choice, description: 'not valid', iconPath: new vscode.ThemeIcon('warning') };
    const { body } = action;
    const notes = [keyOfAction(value), value.isFromWorkspace && 'from the workspace'];
    return {
      ...choice,
      description: notes.filter(Boolean).join(' · '),
      detail: body.type === 'url' ? body.url : body.argv.join(' '),
      iconPath: new vscode.ThemeIcon(ICONS[body.type]),
    };
  });
  if (choices.length === 0) {
    const message = `No action in kubeops.actions is for ${describeRef(ref)}.`;
    throw withSettingsButton(new OpsError('NotFound', message));
  }
  return pick(choices, {
    title: `${call.title} on ${describeRef(ref)} on ${await labelOf(cluster)}`,
    answers: answersTo(call.services, 'action', ref.kind),
  });
}

const chosen = askable<ConfiguredAction>({
  args: argsOf(actionArg, keyArg),
  async given(call) {
    const [name, key] = [call.given(actionArg), call.given(keyArg)];
    if (name === undefined && key === undefined) return undefined;
    const isWanted = (each: ConfiguredAction) =>
      name === undefined ? keyOfAction(each) === key : each.name === name;
    const found = (await candidates(call)).find(isWanted);
    if (found) return found;
    // A key that means nothing on its row does nothing.
    if (call.isByKeyboard) throw cancelled();
    const { ref } = await call.value(target);
    const all = configuredActions();
    const names = listSome(all.map((each) => each.name)) || 'none';
    throw all.some(isWanted)
      ? new OpsError('InvalidArgument', `"${name ?? key}" is not for ${describeRef(ref)}.`, { ref })
      : new OpsError('NotFound', `kubeops.actions has no "${name ?? key}". It has: ${names}.`);
  },
  ask: pickAction,
});

async function runInContainer(
  call: Call,
  { container, ...subject }: Target,
  { name, terminal }: OwnAction,
  command: readonly string[],
): Promise<ExecResult | undefined> {
  const { policy } = call.services;
  const pod = await reading(call, subject, runningPodOf);
  const permit = (signal: AbortSignal) => policy.permit(subject.cluster, 'exec', pod, signal);
  const granted = await permit(call.signal);
  const entry = await call.work(`Reading ${pod.name}`, (signal) =>
    accessContainer(granted, container, signal),
  );
  if (!terminal) {
    return call.work(`Running ${name} in ${pod.name}`, (signal) =>
      exec(entry, { command, timeout: Infinity }, signal),
    );
  }
  await call.services.use(PodTerminals).open(entry, {
    start: (signal) => startShell(entry, command, signal),
    restart: async (signal) =>
      startShell({ ...entry, permit: await permit(signal) }, command, signal),
  });
  return undefined;
}

async function runOnThisMachine(
  call: Call,
  { cluster, ref }: Target,
  { name, terminal, readOnly }: OwnAction,
  argv: readonly string[],
): Promise<ExecResult | undefined> {
  if (!readOnly) await call.services.policy.permit(cluster, 'localProgram', ref, call.signal);
  if (!terminal) return call.work(`Running ${name}`, (signal) => runLocally(cluster, argv, signal));
  await runInLocalTerminal(cluster, `${ref.name} · ${name}`, argv);
  return undefined;
}

const declared = command({
  id: 'runAction',
  title: 'Run Action…',
  icon: 'play',
  summary: 'Runs one of `kubeops.actions` on an object.',
  returns: '`{ url }`, or `{ stdout, stderr, exitCode }` for a program that has no terminal',
  // A URL may be opened on any cluster. A program asks the policy for itself.
  effect: 'read',
  menus: onRows({ on: ['object', 'container'], section: 'access', order: 0 }).map((menu) => ({
    ...menu,
    when: `${menu.when} && ${HAS_ACTIONS}`,
  })),
  params: { target, object: objectParam, chosen },
  run: async ({ target, object, chosen }, call) => {
    const action = readAction(chosen);
    if (action instanceof OpsError) throw withSettingsButton(action);
    const { cluster, resource } = target;
    const container =
      action.container ??
      target.container ??
      (isKind(object, POD) ? resolveContainer(cluster, object, undefined) : undefined);
    const body = fillAction(action, {
      connection: cluster.connection,
      resource,
      object,
      container,
    });
    await requireConsent(call.services, chosen);
    if (body.type === 'url') {
      // As a `Uri` it would be decoded, and an `&` in a value would start a new parameter.
      await vscode.commands.executeCommand('vscode.open', body.url);
      return { url: body.url };
    }
    const run = body.type === 'exec' ? runInContainer : runOnThisMachine;
    return run(call, { ...target, container }, action, body.argv);
  },
  show: async (result, { target: { cluster, ref }, chosen }, { services }) => {
    if (result && 'stdout' in result)
      await showExecResult(services, `${chosen.name} · ${ref.name} · ${cluster.alias}`, result);
  },
});

/** The editor cannot bind a key later, so each one that an action may have waits for that action. */
export const runAction: Command = {
  ...declared,
  keybindings: [
    ...KEYS.flatMap((key) =>
      onKeys([key], `${ACTION_KEYS} =~ /${key.replace('+', '.')}/`, { key }),
    ),
    ...onKeys(['x'], HAS_ACTIONS),
  ],
};
