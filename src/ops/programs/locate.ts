import { lstat } from 'node:fs/promises';
import { basename, delimiter, extname, isAbsolute, join, resolve } from 'node:path';
import { variableIn, type Variables } from '../model';

const USUAL_EXTENSIONS = '.COM;.EXE;.BAT;.CMD';

/**
 * What to start for a program. Left to itself, Windows would look in the working folder before the
 * PATH, and that folder is the project's.
 */
export async function locate(
  program: string,
  env: Variables,
  folder = '',
): Promise<string | undefined> {
  if (process.platform !== 'win32') return program;
  const places =
    basename(program) === program
      ? (variableIn(env, 'PATH') ?? '')
          .split(delimiter)
          .map((place) => join(place.replaceAll('"', ''), program))
          .filter((path) => isAbsolute(path))
      : [resolve(folder, program)];
  // A file with no extension is a script for Git Bash, such as npm and gcloud put beside their own.
  const extensions = [
    ...(extname(program) ? [''] : []),
    ...(variableIn(env, 'PATHEXT') ?? USUAL_EXTENSIONS).split(delimiter).filter(Boolean),
  ];
  for (const path of places.flatMap((place) => extensions.map((end) => place + end))) {
    // `stat` fails on the aliases that the Microsoft Store installs.
    const stats = await lstat(path).catch(() => undefined);
    if (stats && !stats.isDirectory()) return path;
  }
  return undefined;
}
