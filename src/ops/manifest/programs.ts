import { existsSync } from 'node:fs';
import { basename, delimiter, isAbsolute, join } from 'node:path';

/** What to start for a program. Windows would look in the working folder first, and that is the project's. */
export function onPath(program: string): string | undefined {
  if (process.platform !== 'win32' || basename(program) !== program) return program;
  const file = program.replace(/(\.exe)?$/i, '.exe');
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder.replaceAll('"', ''), file))
    .find((path) => isAbsolute(path) && existsSync(path));
}
