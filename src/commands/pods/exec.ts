import * as z from 'zod';
import { offering, runInteractively } from '../../editor/ui/notify';
import { PodTerminals } from '../../editor/pods/terminal';
import { commandHistory } from '../../editor/ui/answers';
import { pick } from '../../editor/ui/prompts';
import { ReadOnlyDocuments } from '../../editor/ui/read-only-documents';
import { labelOf } from '../../editor/ui/text';
import type { Services } from '../../editor/window/services';
import {
  argvOf,
  exec as run,
  findShell,
  noShell,
  POD,
  qualifiedName,
  startShell,
  WORKLOAD_KINDS,
  type ExecResult,
} from '../../ops';
import {
  anyText,
  command,
  flag,
  onRows,
  optional,
  required,
  text,
  timeLimit,
  type Call,
} from '../framework';
import { containerAccessParam, runningContainerParam, runningPodParam } from './params';

export const commandLine = z
  .union([text, z.tuple([text], z.string())])
  .meta({ title: 'a non-empty string or list of strings' });

export const entering = containerAccessParam('exec', runningPodParam, runningContainerParam);

async function askCommand(call: Call): Promise<string> {
  const { cluster, ref } = await call.value(runningPodParam);
  return pick([], {
    title: `Run a Command in ${qualifiedName(ref)} on ${await labelOf(cluster)}`,
    placeholder: 'Command for /bin/sh. What it does cannot be undone.',
    answers: await commandHistory(call.services),
    typed: (label) => (label.trim() ? { label, value: label } : undefined),
    isVerbatim: true,
    sticky: true,
  });
}

export const execCommand = command({
  id: 'exec',
  title: 'Run Command in Container…',
  summary: 'Runs a command in a container of a pod or a workload, and waits for it to exit.',
  returns:
    '`{ stdout, stderr, exitCode, timedOut }`. After a timeout, `exitCode` is -1 and the output is incomplete',
  effect: 'access',
  menus: onRows({
    on: ['object', 'container'],
    kinds: [POD, ...WORKLOAD_KINDS],
    needs: 'exec',
    section: 'access',
    order: 2,
    more: true,
  }),
  params: {
    container: runningContainerParam,
    command: required(
      'command',
      commandLine,
      'A string for `/bin/sh -c`, or a list of arguments.',
      askCommand,
    ),
    stdin: optional('stdin', anyText, 'The text to send to its standard input.'),
    tty: flag('tty', 'Give it a terminal, which merges stderr into stdout.'),
    timeout: timeLimit(60, 'Seconds to wait for it.'),
    entry: entering,
  },
  run: ({ entry, ...options }, call) =>
    call.work(`Running in ${entry.permit.ref.name}`, (signal) => run(entry, options, signal)),
  show: (result, { entry }, { services }) => {
    const { name, cluster } = entry.permit.ref;
    return showExecResult(services, `Output of ${name} · ${cluster}`, result);
  },
});

export function showExecResult(services: Services, title: string, result: ExecResult) {
  return services.use(ReadOnlyDocuments).show(`${title}.txt`, report(result));
}

function report({ stdout, stderr, exitCode, timedOut }: ExecResult): string {
  const ending = timedOut ? 'Timed out' : `Exited with code ${exitCode}`;
  return `${stdout}${stderr && `\n--- stderr ---\n${stderr}`}\n--- ${ending} ---\n`;
}

const AS_BUTTON = { needs: 'exec', section: 'access', order: 1, inline: true } as const;

export const terminal = command({
  id: 'terminal',
  title: 'Open Terminal',
  icon: 'terminal',
  summary: 'Opens a terminal in a container of a pod or a workload.',
  effect: 'access',
  rowKeys: ['t'],
  menus: [
    ...onRows({ ...AS_BUTTON, on: ['object', 'container'], kinds: [POD] }),
    ...onRows({ ...AS_BUTTON, kinds: WORKLOAD_KINDS, more: true }),
  ],
  params: {
    container: runningContainerParam,
    given: optional('command', commandLine, 'What to run. Default: bash, else sh.'),
    entry: entering,
  },
  run: async ({ given, entry }, call) => {
    const { cluster, ref } = entry.permit;
    const command = given
      ? argvOf(given)
      : await call.work(`Connecting to ${ref.name}`, (signal) => findShell(entry, signal));
    if (!command) {
      const target = { ...ref, cluster: cluster.key, container: entry.container };
      throw offering(noShell(entry), { Debug: () => runInteractively('debug', target) });
    }
    await call.services.use(PodTerminals).open(entry, {
      start: (signal) => startShell(entry, command, signal),
      // The cluster may have been protected since the terminal was opened.
      restart: async (signal) => {
        const permit = await call.services.policy.permit(cluster, 'exec', ref, signal);
        return startShell({ ...entry, permit }, command, signal);
      },
    });
  },
});
