// Local paths are compared by their text alone, under the system's rules. Links are not followed.
import { isAbsolute, relative, sep } from 'node:path';

export function isSameFile(file: string, other: string | undefined): boolean {
  return other !== undefined && relative(other, file) === '';
}

export function isWithinFolder(file: string, folder: string | undefined): boolean {
  if (folder === undefined) return false;
  const way = relative(folder, file);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}
