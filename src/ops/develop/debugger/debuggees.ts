// Which of a container's processes are the program, as against what started it or debugs it.
import { posix } from 'node:path';
import type { Container } from '../../model';
import { RUNTIMES, type Runtime } from './runtimes';
import type { ContainerProcess, ContainerSurvey } from './survey';

export interface Debuggee {
  readonly runtime: Runtime;
  readonly process: ContainerProcess;
  /** Its script, module, archive or program. It quotes no argument, as those may be secret. */
  readonly label: string;
  /** The same as it was written in the command. */
  readonly entry?: string;
  /** Where its debug server listens, if it has one. For Node, where it would; 0 is any port. */
  readonly port?: number;
}

const PROGRAMS: Record<Runtime, RegExp> = {
  node: /^node(js)?[\d.-]*$/,
  python: /^python[\d.]*t?$/,
  java: /^java$/,
  go: /^dlv$/,
};

/** The options whose value is the next argument. */
const VALUED: Record<Exclude<Runtime, 'go'>, RegExp> = {
  node: /^(-r|-C|--(require|import|(experimental-)?loader|conditions|env-file|title|watch-path|inspect-port))$/,
  python: /^(-W|-X|--(listen|connect|log-to|configure-\w+))$/,
  java: /^(-cp|-p|-classpath|--((class|module)-path|add-\w+|source))$/,
};

const LAUNCHER =
  /^(np[mx](-cli)?|yarn(-[\d.]+)?|pnpm|corepack|nodemon|pm2(-runtime)?|cross-env|dotenv|concurrently|tsx|ts-node-dev|nest|turbo|supervisord|poetry|pipenv|org\.codehaus\.plexus\..*|org\.gradle\..*|gradle-wrapper\.jar)(\.[cm]?js)?$/i;

export const JAVA_VARIABLES = ['JAVA_TOOL_OPTIONS', 'JDK_JAVA_OPTIONS', '_JAVA_OPTIONS'];

/** The likeliest comes first. */
export function debuggeesIn({ processes }: ContainerSurvey, wanted?: Runtime): Debuggee[] {
  const byPid = new Map(processes.map((each) => [each.pid, each]));
  const lineOf = (process: ContainerProcess): ContainerProcess[] => {
    const parent = byPid.get(process.parent);
    return parent ? [...lineOf(parent), process] : [process];
  };
  const known = processes
    .flatMap((process) => describe(process, processes) ?? [])
    .filter(({ runtime }) => runtime === (wanted ?? runtime));
  const isAbove = (one: Debuggee, other: Debuggee) =>
    one !== other && lineOf(other.process).includes(one.process);
  const programs = narrow(
    known,
    (each) => !isLauncher(each) || !known.some((other) => isAbove(each, other)),
    // Many wrappers and helpers are written in Go.
    ({ runtime, port }) => runtime !== 'go' || port !== undefined,
    // A probe, or someone's terminal, starts a tree of its own, later than the container's.
    ({ process }) => lineOf(process)[0]?.started === Math.min(...processes.map((p) => p.started)),
  );
  // Only Node has a debug server for each process.
  const isWorker = (each: Debuggee) =>
    each.runtime !== 'node' &&
    programs.some(
      (other) => isAbove(other, each) && other.label === each.label && other.port === each.port,
    );
  return programs
    .filter((each) => !isWorker(each))
    .sort(
      (a, b) =>
        Number(b.port !== undefined) - Number(a.port !== undefined) ||
        a.process.started - b.process.started,
    );
}

/** Applies each test in turn, unless it would leave nothing. */
function narrow<T>(items: readonly T[], ...tests: ((item: T) => boolean)[]): readonly T[] {
  return tests.reduce((left, test) => (left.some(test) ? left.filter(test) : left), items);
}

/** For a container whose processes cannot be listed: the one that its spec describes. */
export function surveyOfSpec(container: Container, wanted?: Runtime): ContainerSurvey {
  const { command = [], args = [], env = [], image = '', workingDir } = container;
  const hints: [Runtime, RegExp][] = [
    ['node', /\bnode|\.[cm]?js\b/],
    ['python', /\bpython|\.py\b/],
    ['java', /\b(java|jre|(open)?jdk)|\.jar\b/i],
  ];
  const words = [image, ...command, ...args, ...env.map(({ name }) => name)].join(' ');
  const runtime = wanted ?? hints.find(([, hint]) => hint.test(words))?.[0];
  const argv = [...(command.length > 0 ? command : [runtime ?? '']), ...args];
  const process = {
    ...{ pid: 1, parent: 0, started: 0, argv, folder: workingDir },
    env: Object.fromEntries(env.map(({ name, value = '' }) => [name, value])),
  };
  if (runtimeOf(process)) return { processes: [process] };
  return { processes: [{ ...process, executable: runtime, isGo: runtime === 'go' }] };
}

function runtimeOf({ executable, argv, isGo }: ContainerProcess): Runtime | undefined {
  const name = posix.basename(executable ?? argv[0] ?? '');
  if (isGo) return 'go';
  return (Object.keys(RUNTIMES) as Runtime[]).find((each) => PROGRAMS[each].test(name));
}

function describe(
  process: ContainerProcess,
  all: readonly ContainerProcess[],
): Debuggee | undefined {
  const runtime = runtimeOf(process);
  if (!runtime || isDebugpyAdapter(process)) return undefined;
  const entry = runtime === 'go' ? process.executable : entryOf(process.argv, VALUED[runtime]);
  // A program that sets its title has it all in the first argument.
  const label = posix.basename(entry ?? process.argv[0]?.split(' ')[0] ?? '');
  return { runtime, process, label, entry, port: portOf(runtime, process, all) };
}

function entryOf(argv: readonly string[], valued: RegExp): string | undefined {
  for (let at = 1; at < argv.length; at++) {
    const word = argv[at] ?? '';
    if (/^(-[BEIOSsu]*c|-p?e|--eval|--print)$/.test(word)) return undefined;
    if (valued.test(word)) at++;
    else if (word === '-p') return undefined;
    else if (!/^[-@]/.test(word) && word !== 'debugpy') return word;
  }
  return undefined;
}

function isLauncher({ label, entry, process: { argv } }: Debuggee): boolean {
  const options = argv.slice(1, entry === undefined ? undefined : argv.indexOf(entry));
  const startsAnother = options.some((word) => /^--(watch|run)\b/.test(word));
  return LAUNCHER.test(label) || label === 'dlv' || startsAnother;
}

function isDebugpyAdapter({ argv }: ContainerProcess): boolean {
  return argv.some((word) => word.endsWith('debugpy/adapter'));
}

function portOf(
  runtime: Runtime,
  process: ContainerProcess,
  all: readonly ContainerProcess[],
): number | undefined {
  const { env, argv, pid, parent } = process;
  switch (runtime) {
    case 'node':
      return (
        lastPort([env.NODE_OPTIONS, ...argv], /--inspect(?:-\w+)?[= ](?:\S*:)?(\d+)(?!\S)/g) ??
        RUNTIMES.node.port
      );
    case 'python':
      // The adapter is there too when the program itself has called `debugpy.listen`.
      return argv.includes('debugpy')
        ? lastPort(argv, /(?<=debugpy .*)(?<!--listen .*)--listen (?:\S*:)?(\d+)(?!\S)/g)
        : lastPort(all.find(isDebugpyAdapter)?.argv ?? [], /--port (\d+)/g);
    case 'java':
      return lastPort(
        [...JAVA_VARIABLES.map((name) => env[name]), ...argv],
        /jdwp[=:](?=\S*server=y)\S*address=(?:[^,\s]*:)?(\d+)/g,
      );
    case 'go': {
      const delve = all.find(
        (each) =>
          !each.isGo &&
          runtimeOf(each) === 'go' &&
          (each.pid === pid || each.pid === parent || each.argv.includes(String(pid))),
      );
      const own = delve?.argv.join(' ').split(' -- ')[0];
      return lastPort([own], /(?:--listen|-l)[= ]\S*:(\d+)/g);
    }
  }
}

function lastPort(words: readonly (string | undefined)[], pattern: RegExp): number | undefined {
  const port = [...words.join(' ').matchAll(pattern)].at(-1)?.[1];
  return port === undefined ? undefined : Number(port);
}
