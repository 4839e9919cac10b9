// Local paths are compared by their text alone, under the system's rules. Links are not followed.
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { variableIn, type Variables } from './variables';

/** This goes by the system, as the editor does, though a single disk can be set up otherwise. */
export function namesIgnoreCase(): boolean {
  return process.platform === 'win32' || process.platform === 'darwin';
}

/** Equal for all spellings of one name. On macOS, "ë" is the same as "e" with a combining mark. */
export function nameKey(name: string): string {
  if (!namesIgnoreCase()) return name;
  return (process.platform === 'darwin' ? name.normalize() : name).toLowerCase();
}

/** Equal for all spellings of one file. What is no absolute path, such as a URL, is its own key. */
export function fileKey(file: string): string {
  return isAbsolute(file) ? nameKey(resolve(file)) : file;
}

export function isSameFile(file: string, other: string | undefined): boolean {
  return other !== undefined && fileKey(file) === fileKey(other);
}

/** The path from a folder to a file in it, as the file spells it. Undefined if the file is elsewhere. */
export function pathWithin(file: string, folder: string): string | undefined {
  const way = relative(fileKey(folder), fileKey(file));
  const steps = way.split(sep);
  if (steps[0] === '..' || isAbsolute(way)) return undefined;
  return way && resolve(file).split(sep).slice(-steps.length).join(sep);
}

export function isWithinFolder(file: string, folder: string | undefined): boolean {
  return folder !== undefined && pathWithin(file, folder) !== undefined;
}

/**
 * What a path in a setting means. Windows' "Copy as path" puts quotes around it, and people write
 * `%NAME%` there. One that is not set stays as it is, as it does in cmd.exe.
 */
export function writtenPath(text: string, env: Variables = process.env): string {
  if (process.platform !== 'win32') return text;
  return text
    .replace(/%([^%\\/]+)%/g, (written, name: string) => variableIn(env, name) ?? written)
    .replaceAll('"', '');
}
