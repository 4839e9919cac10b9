// Which arguments of a command are read as code, for the programs that are commonly given some.
import { posix } from 'node:path';

interface Interpreter {
  readonly program: RegExp;
  /** The option that the script follows. */
  readonly flag: RegExp;
}

const SHELL: Interpreter = {
  program: /^((a|r?ba|da|m?k|z|fi|c|tc)?sh|nu|su|sg|runuser|flock|script)$/,
  flag: /^(-[a-zA-Z]*c[a-zA-Z]*$|--command)/,
};
const LANGUAGES: readonly Interpreter[] = [
  { program: /^(py|python[\d.]*)$/, flag: /^-[a-zA-Z]*c/ },
  { program: /^(node|nodejs|bun)$/, flag: /^(-[ep]+$|--eval|--print)/ },
  { program: /^(perl|ruby|lua|osascript)$/, flag: /^-\w*[eE]$/ },
  { program: /^php[\d.]*$/, flag: /^-r$/ },
];
/** These read all of their arguments as one line of script. */
const JOINS_ARGUMENTS = /^(cmd|powershell|pwsh|wsl|eval|watch)$/;
/** These pass some of their arguments to a shell. */
const CALLS_SHELL = /^(ssh|tmux|parallel)$/;
/** As in `-o pipefail`. */
const TAKES_VALUE = /^[-+][a-zA-Z]*[oO][a-zA-Z]*$/;

function programsIn(argv: readonly string[]): string[] {
  return argv.map((word) => posix.basename(word.replaceAll('\\', '/').toLowerCase(), '.exe'));
}

/** The arguments that are surely code. A wrapper such as `env` may come before their program. */
export function scriptsIn(argv: readonly string[]): readonly string[] {
  const programs = programsIn(argv);
  if (JOINS_ARGUMENTS.test(programs[0] ?? '')) return argv;
  return [SHELL, ...LANGUAGES].flatMap((interpreter) => {
    const start = programs.findIndex((name) => interpreter.program.test(name));
    const args = start < 0 ? [] : argv.slice(start + 1);
    // After a file or a module, the options are that program's own.
    if (interpreter !== SHELL && !/^-(?!m$)/.test(args[0] ?? '')) return [];
    const flag = args.findIndex((word) => interpreter.flag.test(word));
    if (flag < 0) return [];
    const script = args.findIndex(
      (word, at) => at > flag && !/^[-+]/.test(word) && !TAKES_VALUE.test(args[at - 1] ?? ''),
    );
    return args.slice(flag, script < 0 ? undefined : script + 1);
  });
}

/** Whether a shell may read any argument. A word such as `watch` may also be a mere subcommand. */
export function mayReachShell(argv: readonly string[]): boolean {
  return programsIn(argv).some((name) => JOINS_ARGUMENTS.test(name) || CALLS_SHELL.test(name));
}
