import { lstat, stat } from 'node:fs/promises';
import { basename, delimiter, extname, isAbsolute, join, resolve } from 'node:path';
import { variableIn, type Variables } from '../model';

const USUAL_EXTENSIONS = '.COM;.EXE;.BAT;.CMD';

/**
 * What to start for a program. Left to itself, Windows would look in the working folder before the
 * PATH, and that folder is the project's.
 */
export async function locateProgram(
  program: string,
  env: Variables,
  folder = '',
): Promise<string | undefined> {
  return process.platform === 'win32' ? findProgram(program, env, folder) : program;
}

/** The file that a path or a name on the PATH stands for. */
export async function findProgram(
  program: string,
  env: Variables,
  folder = '',
): Promise<string | undefined> {
  const places =
    basename(program) === program
      ? (variableIn(env, 'PATH') ?? '')
          .split(delimiter)
          .map((place) => join(place.replaceAll('"', ''), program))
          .filter((path) => isAbsolute(path))
      : [resolve(folder, program)];
  if (process.platform !== 'win32') {
    const runs = await Promise.all(places.map(isExecutable));
    return places[runs.indexOf(true)];
  }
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

function isExecutable(path: string): Promise<boolean> {
  return stat(path).then(
    (stats) => stats.isFile() && (stats.mode & 0o111) !== 0,
    () => false,
  );
}
