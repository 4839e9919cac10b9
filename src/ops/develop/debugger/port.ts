// The way to a program's debug server. Where there is none, the error's code is `Blocked`.
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { delay, LOOPBACK, OpsError, throwIfAborted, withDeadline } from '../../model';
import { containerAccessError, exec, forwardToPod, type PinnedForward } from '../../stream';
import { DEBUGPY_OPTIONS, DELVE_COMMAND, JDWP_OPTION, RUNTIMES } from './runtimes';
import { awaitDebugTarget, type DebugTarget } from './target';

const INSPECTOR_SECONDS = 10;
const RETRY_MS = 300;
/** The workers of Node's cluster module take the ports after their primary's. */
const MOST_WORKERS = 256;

/**
 * SIGUSR1 opens Node's inspector, and ends or disturbs most other programs. So the last word is here,
 * just before the signal: $1 is still the process that started at $2, its program has Node in it,
 * and it catches the signal.
 */
const SIGNAL_NODE = `p=/proc/$1; pid=$1; started=$2
grep -q libnode $p/maps || grep -q -e node_module_register -e NODE_EXTRA_CA_CERTS $p/exe || exit 1
grep -q '^SigCgt:.*[2367abef]..$' $p/status || exit 1
read -r stat < $p/stat; set -- \${stat##*) }
[ "\${20}" = "$started" ] && kill -USR1 $pid`;

export interface DebugPort extends PinnedForward {
  /** The path of the program's script, where only its debug server could tell. */
  readonly script?: string;
}

export async function openDebugPort(target: DebugTarget, signal: AbortSignal): Promise<DebugPort> {
  const { runtime, port, label, access } = target;
  if (runtime === 'node') return openInspector(target, signal);
  if (port === undefined) throw whyNoDebugServer(target);
  // No connection is tried, as a debug server may take the first for its only client.
  if (!isListening(target))
    throw containerAccessError(
      access,
      'Conflict',
      `has a debug server for ${label} on port ${port}, but it does not listen now.`,
      'It may still be starting, or another debugger may be attached.',
    );
  return forwardToPod(access.permit, port);
}

/** Without a shell there is no way to tell, and the spec is believed. */
export function isListening(target: DebugTarget): boolean {
  return debugPortsOf(target).length > 0;
}

function debugPortsOf({ runtime, port, process: { sockets }, survey }: DebugTarget): number[] {
  if (port === undefined) return [];
  if (!survey.listeners) return [port];
  const mayHaveMoved = (to: number) => port === 0 || (to > port && to <= port + MOST_WORKERS);
  return survey.listeners
    .filter((each) =>
      runtime === 'node' && sockets
        ? sockets.has(each.inode) &&
          (each.port === port || (each.isLoopback && mayHaveMoved(each.port)))
        : each.port === port,
    )
    .map((each) => each.port);
}

async function openInspector(target: DebugTarget, signal: AbortSignal): Promise<DebugPort> {
  const open = await reachInspector(target, signal);
  if (open) return open;
  const { access, process, survey } = target;
  // Without a shell, a program that was told to open it may only be slow to start.
  const isOpening = !survey.listeners && hasOption(target, '--inspect');
  if (!isOpening) await signalNode(target, signal);
  const why = isOpening
    ? 'nothing answers on its port'
    : 'the process did not answer SIGUSR1. It may use that signal itself';
  const isOpen = (each: DebugTarget) => each.process.pid === process.pid && isListening(each);
  const late = () => noInspector(target, why);
  return withDeadline(INSPECTOR_SECONDS, late, signal, async (signal) => {
    for (;;) {
      const now = await awaitDebugTarget(access, 'node', isOpen, signal);
      const forward = await reachInspector(now, signal);
      if (forward) return forward;
      await delay(RETRY_MS, signal);
    }
  });
}

async function signalNode(target: DebugTarget, signal: AbortSignal): Promise<void> {
  const { access, port, process, survey } = target;
  const closed = (why: string) => noInspector(target, why);
  if (!survey.listeners) throw closed('it has no shell to send a signal with');
  if (!process.sockets) throw closed('the process belongs to another user');
  if (hasOption(target, '--disable-sigusr1')) throw closed('it runs with --disable-sigusr1');
  if (survey.listeners.some((each) => each.port === port))
    throw closed(`its port, ${port ?? ''}, is in use in the pod`);
  const command = ['/bin/sh', '-c', SIGNAL_NODE, 'sh', `${process.pid}`, `${process.started}`];
  const { exitCode } = await exec(access, { command, timeout: INSPECTOR_SECONDS * 3 }, signal);
  if (exitCode !== 0) throw closed('the process has ended, is not Node or takes no SIGUSR1');
}

function hasOption({ process: { env, argv } }: DebugTarget, option: string): boolean {
  return [env.NODE_OPTIONS ?? '', ...argv].some((words) => words.includes(option));
}

function noInspector(target: DebugTarget, why: string): OpsError {
  return blocked(target, `cannot open the inspector of ${target.label}: ${why}.`);
}

async function reachInspector(
  target: DebugTarget,
  signal: AbortSignal,
): Promise<DebugPort | undefined> {
  for (const port of debugPortsOf(target)) {
    const forward = await forwardToPod(target.access.permit, port);
    const url = await inspectedUrl(forward.port, signal);
    const script = target.survey.listeners ? undefined : url?.replace('file://', '') || undefined;
    if (url !== undefined) return { ...forward, script };
    forward.dispose();
    throwIfAborted(signal);
    const problem = forward.problem();
    if (problem && !/connection (refused|reset)/.test(problem))
      throw new OpsError('Failed', problem, { ref: target.access.permit.ref });
  }
  return undefined;
}

/** Undefined if no inspector answers. */
async function inspectedUrl(port: number, signal: AbortSignal): Promise<string | undefined> {
  const limit = AbortSignal.any([signal, AbortSignal.timeout(INSPECTOR_SECONDS * 1000)]);
  const request = get({ host: LOOPBACK, port, path: '/json/list', agent: false, signal: limit });
  try {
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    const [{ type, url }] = (await json(response)) as [{ type?: string; url?: string }];
    return type === 'node' ? url : undefined;
  } catch {
    return undefined;
  }
}

export function whyNoDebugServer(target: DebugTarget): OpsError {
  return blocked(target, `runs ${target.label} without a debug server.`);
}

function blocked(target: DebugTarget, predicate: string): OpsError {
  return containerAccessError(target.access, 'Blocked', predicate, whatToAdd(target));
}

function whatToAdd({ runtime, entry, process: { argv } }: DebugTarget): string {
  switch (runtime) {
    case 'node':
      return `Add --inspect=${LOOPBACK}:${RUNTIMES.node.port} to the node command itself, and not to npm or NODE_OPTIONS.`;
    case 'python': {
      const program = entry && argv[argv.indexOf(entry) - 1] === '-m' ? `-m ${entry}` : entry;
      return `Install debugpy in the image, and start it with: python ${DEBUGPY_OPTIONS.join(' ')} ${program ?? 'PROGRAM'}`;
    }
    case 'go':
      return `Add dlv to the image, build with -gcflags='all=-N -l', and start it with: ${DELVE_COMMAND.join(' ')} ${entry ?? 'PROGRAM'}`;
    case 'java':
      return `Add this to its variable JAVA_TOOL_OPTIONS: ${JDWP_OPTION}`;
  }
}
