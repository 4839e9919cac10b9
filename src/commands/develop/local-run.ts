import * as vscode from 'vscode';
import { launchEntries, writeLaunchKey, type LaunchEntry } from '../../editor/develop/launch-file';
import { LocalRuns } from '../../editor/develop/local-runs';
import { openLocalTerminal } from '../../editor/develop/local-terminal';
import { runConsents } from '../../editor/develop/run-consent';
import { announce, notify, offering } from '../../editor/ui/notify';
import { pick } from '../../editor/ui/prompts';
import { labelOf } from '../../editor/ui/text';
import { count, describeRefOn, listSome, OpsError, qualifiedName } from '../../ops';
import { command, missing, onRows, optional, text, textList, type Param } from '../framework';
import {
  ENVIRONMENT_ROWS,
  environmentContainer as container,
  environmentTarget as target,
} from './environment-params';

const configurationArg = optional(
  'configuration',
  text,
  'Its name in `.vscode/launch.json`. Needed if there are several.',
);

const launchEntry: Param<LaunchEntry> = {
  args: [configurationArg],
  resolve: async (call) => {
    const [name, all] = [call.given(configurationArg), await launchEntries()];
    const [first, ...others] = all.filter((each) => (name ?? each.name) === each.name);
    if (!first) throw noConfiguration(name, all);
    if (others.length === 0) return first;
    if (!call.interactive) throw missing(configurationArg.key);
    const choices = [first, ...others].map((value) => ({
      label: value.name,
      description: `${value.type} · ${value.folder.name}`,
      value,
    }));
    return pick(choices, { title: call.title, placeholder: 'Launch configuration' });
  },
};

function noConfiguration(name: string | undefined, all: readonly LaunchEntry[]): OpsError {
  const names = listSome(all.map((each) => `"${each.name}"`));
  if (names)
    return new OpsError('NotFound', `launch.json has no "${name ?? ''}". It has ${names}.`);
  const error = new OpsError('NotFound', 'This workspace has no launch configuration.', {
    hint: 'Create one that starts your program, and run this command again.',
  });
  return offering(error, {
    'Create launch.json': () => vscode.commands.executeCommand('workbench.action.debug.configure'),
  });
}

export const useEnvironment = command({
  id: 'useEnvironment',
  title: 'Use Environment in Launch Configuration…',
  summary:
    "Writes the `kubeops` key into a launch configuration, so that its program gets a workload's environment.",
  returns: 'the key',
  effect: 'access',
  menus: onRows({ ...ENVIRONMENT_ROWS, section: 'access', order: 1 }),
  params: { target, container, entry: launchEntry },
  run: async ({ target: { ref }, container, entry }) => {
    const key = { cluster: ref.cluster, kind: ref.kind, name: qualifiedName(ref), container };
    await writeLaunchKey(entry, key);
    return key;
  },
  show: async (_key, { target, entry: { document, folder, name } }) => {
    await vscode.window.showTextDocument(document);
    notify('info', `"${name}" now runs with the environment of ${describeRefOn(target.ref)}.`, {
      'Start Debugging': () => vscode.debug.startDebugging(folder, name),
    });
  },
});

export const localTerminal = command({
  id: 'localTerminal',
  title: 'Open Local Terminal with Environment',
  summary:
    "Opens a terminal on this machine with a workload's variables and mounted files. It also forwards the Services that the variables name.",
  effect: 'access',
  menus: onRows({ ...ENVIRONMENT_ROWS, section: 'access', order: 2 }),
  params: { target, container },
  run: async ({ target: { cluster, ref }, container }, { services, signal }) => {
    const name = `local: ${ref.name} · ${await labelOf(cluster)}`;
    const id = await services.use(LocalRuns).start({ cluster, ref, container }, signal);
    openLocalTerminal(services, id, name);
  },
});

/** For a launch, whose key names a target as any call does. The id leads to no value outside this extension. */
export const startLocalRun = command({
  id: 'startLocalRun',
  title: 'Run Locally',
  effect: 'access',
  palette: false,
  params: {
    target,
    container,
    own: optional('own', textList, 'The variables that the configuration sets itself.'),
  },
  run: ({ target: { cluster, ref }, ...options }, { services, signal }) =>
    services.use(LocalRuns).start({ cluster, ref, ...options }, signal),
});

export const forgetEnvironments = command({
  id: 'forgetEnvironments',
  title: 'Forget Workloads Allowed for Local Runs',
  summary: "Makes this workspace ask again before a local program gets a workload's environment.",
  returns: 'the workloads that were allowed',
  effect: 'read',
  params: {},
  run: async (_values, { services }) => {
    const consents = runConsents(services);
    const allowed = consents.keys().flatMap((key) => consents.get(key) ?? []);
    await Promise.all(consents.keys().map((key) => consents.set(key, undefined)));
    return allowed;
  },
  show: (allowed) => announce(`Forgot ${count(allowed.length, 'allowed workload')}`),
});
