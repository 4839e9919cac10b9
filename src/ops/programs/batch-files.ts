import { OpsError } from '../model';

/**
 * A .cmd file passes its arguments on as a line that cmd.exe reads once more. A quote in an argument
 * ends the quoting there, and a `&` after it would start another command.
 */
export function refuseIfMisread(path: string, args: readonly string[]): void {
  if (process.platform !== 'win32' || !/\.(?:cmd|bat)$/i.test(path)) return;
  const line = args.map((arg) => `"${arg}"`).join(' ');
  const unquoted = line.split('"').filter((_, index) => index % 2 === 0);
  const [sign] = /[&|<>^]/.exec(unquoted.join('')) ?? [];
  if (!sign) return;
  throw new OpsError(
    'InvalidArgument',
    `${path} was not run, because cmd.exe would misread the ${sign} in one of its arguments.`,
    { hint: `Use the program's .exe file, or remove the ${sign} from the path or argument.` },
  );
}
