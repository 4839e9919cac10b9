// A debug copy whose program has a debug server, whether or not the original's has.
import { LOOPBACK, withDeadline } from '../../model';
import { planDebugCopy, WAITING_SHELL, type HelperPodPlan } from '../../plan';
import { containerAccessError, exec, startProcess, type ContainerAccess } from '../../stream';
import { JAVA_VARIABLES } from './debuggees';
import { isListening } from './port';
import { DEBUGPY_OPTIONS, DELVE_COMMAND, JDWP_OPTION, RUNTIMES } from './runtimes';
import { awaitDebugTarget, type DebugTarget } from './target';

const CHECK_SECONDS = 30;

/** How the copy's program differs from the original's. */
export interface CopyRecipe {
  readonly env?: Record<string, string>;
  /**
   * The copy starts as a waiting shell, which is then given this command. The arguments of a process
   * may hold what Secrets gave it, so they go into no pod's spec.
   */
  readonly launch?: readonly string[];
}

/** Undefined if a copy could have no debug server either, because the image lacks one. */
export async function recipeForCopy(
  target: DebugTarget,
  signal: AbortSignal,
): Promise<CopyRecipe | undefined> {
  const { runtime, port, process, access, survey } = target;
  if (runtime === 'node') {
    // With a port of its own choice for each process, npm does not take the program's.
    const option = `--inspect=${LOOPBACK}:${process.sockets ? 0 : RUNTIMES.node.port}`;
    return { env: withOption(target, ['NODE_OPTIONS'], option) };
  }
  if (port !== undefined) return {};
  if (runtime === 'java') {
    const env = withOption(target, JAVA_VARIABLES, JDWP_OPTION);
    return env && { env };
  }
  const { executable, argv } = process;
  const [program = '', ...args] = argv;
  // A title in place of its arguments does not say how to start it again.
  if (!survey.listeners || !executable || program.includes(' ')) return undefined;
  const [check, launch] =
    runtime === 'go'
      ? [
          ['dlv', 'version'],
          [...DELVE_COMMAND, executable, '--', ...args],
        ]
      : [
          [program, '-c', 'import debugpy'],
          [program, ...withDebugpy(args)],
        ];
  const stdin = scriptFor(target, check);
  const { exitCode } = await exec(
    access,
    { command: ['/bin/sh'], stdin, timeout: CHECK_SECONDS },
    signal,
  );
  return exitCode === 0 ? { launch } : undefined;
}

/** A value that the spec does not spell out may be a Secret's, and is never written into the copy's. */
function withOption({ process, container }: DebugTarget, names: readonly string[], option: string) {
  for (const name of names) {
    const declared = container.env?.findLast((each) => each.name === name);
    if (declared?.value) return { [name]: `${declared.value} ${option}` };
    if (!declared?.valueFrom && !process.env[name]) return { [name]: option };
  }
  return undefined;
}

/** The interpreter's own options stay in front. */
function withDebugpy(args: readonly string[]): string[] {
  const isOption = (word: string, at: number) =>
    /^-[^cm]/.test(word) || /^-[WX]$/.test(args[at - 1] ?? '');
  const end = args.findIndex((word, at) => !isOption(word, at));
  return args.toSpliced(end, 0, ...DEBUGPY_OPTIONS);
}

/** Runs `command` as the original runs: in its folder, and with what its entrypoint added to its variables. */
function scriptFor({ process: { env, folder = '.' } }: DebugTarget, command: readonly string[]) {
  const quote = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;
  const exports = Object.entries(env)
    .filter(([name]) => /^[a-z_]\w*$/i.test(name))
    .map(([name, value]) => {
      const assignment = `export ${name}=${quote(value)}`;
      // The pod's name and address are the copy's own.
      return name === 'PATH' ? assignment : `[ "\${${name}+set}" ] || ${assignment}`;
    });
  return `{\n${exports.join('\n')}\ncd ${quote(folder)}\nexec ${command.map(quote).join(' ')} </dev/null\n}\n`;
}

export function planCopyForDebugger(
  { access, pod }: DebugTarget,
  { env, launch }: CopyRecipe,
  signal: AbortSignal,
): Promise<HelperPodPlan> {
  const command = launch && WAITING_SHELL;
  const options = { container: access.container, env, command, runsProgram: true };
  return planDebugCopy(access.permit.cluster, pod, options, signal);
}

/** A container may run `api/index.js` beside `jobs/index.js`, or a script beside its own workers. */
function isSameProgram(one: DebugTarget, other: DebugTarget): boolean {
  const isWorker = ({ runtime, entry = '', process, survey }: DebugTarget) =>
    runtime === 'node' &&
    survey.processes.some(({ pid, argv }) => pid === process.parent && argv.includes(entry, 1));
  const [here, there] = [one.process.folder, other.process.folder];
  return (
    one.label === other.label &&
    one.entry === other.entry &&
    (!here || !there || here === there) &&
    isWorker(one) === isWorker(other)
  );
}

/** Starts the program in a copy that runs, if it does not start by itself, and waits for its debug server. */
export function awaitTargetInCopy(
  copy: ContainerAccess,
  original: DebugTarget,
  { env, launch }: CopyRecipe,
  seconds: number,
  signal: AbortSignal,
): Promise<DebugTarget> {
  const { runtime, label } = original;
  const late = () =>
    containerAccessError(copy, 'Timeout', `did not start ${label} within ${seconds} s.`);
  const needsSignal = runtime === 'node' && !env;
  const isReady = (each: DebugTarget) =>
    isSameProgram(each, original) && (needsSignal || isListening(each));
  return withDeadline(seconds, late, signal, async (signal) => {
    const shell = launch && (await startProcess(copy, { stdin: 'interactive' }, signal));
    shell?.stdout.resume();
    shell?.stderr.resume();
    if (launch) shell?.stdin.write(scriptFor(original, launch));
    return awaitDebugTarget(copy, runtime, isReady, signal).finally(() => shell?.close());
  });
}
