import * as vscode from 'vscode';
import { EnvironmentRequests } from '../../editor/develop/environment-requests';
import { announce, notify } from '../../editor/ui/notify';
import { pick } from '../../editor/ui/prompts';
import {
  asEnvFile,
  hasCode,
  messageWithHint,
  readContainerEnvironment,
  readRunningValues,
  refOf,
  showEnvironment,
  throwIfAborted,
  toOpsError,
  type ContainerEnvironment,
  type RunningValues,
} from '../../ops';
import { OBJECT, objectRequest } from '../../pages/object/presenter';
import { Panels } from '../../pages/panels/panels';
import {
  argsOf,
  askable,
  boolean,
  command,
  flag,
  onRows,
  optional,
  reading,
  required,
  text,
  type Call,
  type Param,
  type Target,
} from '../framework';
import {
  ENVIRONMENT_ROWS,
  environmentContainer as container,
  environmentTarget as target,
} from './environment-params';

const REVEAL_DOC = 'Give the values that come from Secrets.';

const declared: Param<ContainerEnvironment> = {
  args: argsOf(target, container),
  resolve: async (call) => {
    const options = { container: await call.value(container) };
    return reading(call, await call.value(target), (cluster, ref, signal) =>
      readContainerEnvironment(cluster, ref, options, signal),
    );
  },
};

/** Undefined where exec is not allowed, or fails. Only a person is asked on a protected cluster. */
async function readRunning(
  call: Call,
  { cluster }: Target,
  { pod, running, container }: ContainerEnvironment,
): Promise<RunningValues | undefined> {
  if (!pod || running === 'no') return undefined;
  const { policy } = call.services;
  const ref = refOf(cluster.alias, pod);
  try {
    const permit = await (call.interactive
      ? policy.permit(cluster, 'exec', ref, call.signal)
      : policy.permitUnasked(cluster, ref));
    if (!permit) return undefined;
    return await call.work(`Reading the variables of ${ref.name}`, (signal) =>
      readRunningValues({ permit, container: container.name }, pod, signal),
    );
  } catch (error) {
    throwIfAborted(call.signal);
    if (call.interactive && !hasCode(error, 'Cancelled'))
      notify('info', `The running values were not read. ${messageWithHint(toOpsError(error))}`);
    return undefined;
  }
}

export const environment = command({
  id: 'environment',
  title: 'Show Environment',
  icon: 'symbol-variable',
  summary:
    "Gives a container's variables with their sources, and compares them with the running container where exec is allowed.",
  returns:
    '`[{ name, value, source, running }]`. `value` is what a new container would get. `source` is `env`, `ConfigMap/NAME`, `Secret/NAME`, `field`, `service` or `image`. `running` is present only where the running container has another value, and is null if it has none. Without exec, `mayHaveChanged` marks a value whose source was written after the container started. If a value cannot be determined, it is null and `unknown` says why',
  effect: 'read',
  menus: onRows({ ...ENVIRONMENT_ROWS, on: ['object', 'container'], order: 1 }),
  params: {
    target,
    container,
    reveal: flag('reveal', `${REVEAL_DOC} Otherwise they are \`***\`.`),
  },
  run: async ({ target, container, reveal }, call) => {
    const found = await reading(call, target, (cluster, ref, signal) =>
      readContainerEnvironment(
        cluster,
        ref,
        { container, readRunning: (declared) => readRunning(call, target, declared) },
        signal,
      ),
    );
    return showEnvironment(found, reveal);
  },
  interact: async ({ target, reveal }, call) => {
    const found = await call.value(declared);
    const { cluster, ref } = target;
    const running = await readRunning(call, target, found);
    call.services.use(Panels).showInOneTab(OBJECT, objectRequest(cluster.key, ref));
    call.services
      .use(EnvironmentRequests)
      .send({ cluster: cluster.key, ref, container: found.container.name, reveal, running });
  },
});

export const revealEnvironment = command({
  id: 'revealEnvironment',
  title: 'Show or Hide Secrets',
  effect: 'read',
  palette: false,
  params: {
    target,
    container: required('container', text, 'Whose section of the page.'),
    reveal: flag('reveal', REVEAL_DOC),
  },
  run: ({ target: { cluster, ref }, ...view }, { services }) =>
    services.use(EnvironmentRequests).send({ cluster: cluster.key, ref, ...view }),
});

const revealArg = optional('reveal', boolean, `${REVEAL_DOC} Otherwise they are left out.`);

const revealInCopy = askable({
  args: [revealArg],
  given: (call) => call.given(revealArg),
  ask: async (call) => {
    const { variables } = await call.value(declared);
    if (!variables.some(({ isSecret }) => isSecret)) return false;
    const choices = [
      { label: 'Without Secrets', description: 'their names become comments', value: false },
      { label: 'With Secrets', description: 'keep that file out of Git', value: true },
    ];
    return pick(choices, { title: call.title });
  },
  otherwise: () => false,
});

export const copyEnvironment = command({
  id: 'copyEnvironment',
  title: 'Copy Environment as .env',
  summary: 'Gives the variables that a new container would get, as the text of an `.env` file.',
  returns: '`{ text }`',
  effect: 'read',
  menus: onRows({ ...ENVIRONMENT_ROWS, on: ['object', 'container'], order: 2 }),
  params: { declared, reveal: revealInCopy },
  // A launch configuration can use any command that returns a string, and so get past the consent.
  run: ({ declared, reveal }) => ({ text: asEnvFile(declared, reveal) }),
  show: async (copied, { declared }) => {
    await vscode.env.clipboard.writeText(copied.text);
    announce(`Copied the environment of container ${declared.container.name}`);
  },
});
