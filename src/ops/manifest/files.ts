import { readFile, stat } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { decodeText, messageOf, OpsError } from '../model';
import { isTemplateFile } from './jinja';
import { isKustomizationEntry } from './kustomization-file';
import { refuseIfTooLarge } from './source';

export interface FolderEntry {
  readonly type: 'file' | 'kustomization' | 'chart';
  readonly path: string;
}

/** On small files, these take half the time of those in `fs/promises`. */
const [bytesOf, statsOf] = [promisify(readFile), promisify(stat)];

/** A file of more than `skipAbove` bytes is not read, and counts as empty. */
export async function readTextFile(path: string, { skipAbove = Infinity } = {}): Promise<string> {
  const stats = await statsOf(path).catch(unreadable(path));
  if (!stats.isFile()) throw new OpsError('InvalidArgument', `${path} is not a file.`);
  if (stats.size > skipAbove) return '';
  refuseIfTooLarge(stats.size, path);
  return decodeText(await bytesOf(path).catch(unreadable(path)));
}

export async function isFolder(path: string): Promise<boolean> {
  return (await statsOf(path).catch(unreadable(path))).isDirectory();
}

export function hasManifestName(file: string): boolean {
  return /\.(?:ya?ml|json)$/i.test(file) || isTemplateFile(file);
}

/**
 * What a folder offers, in the order of names. A link to a folder is not followed. `onPassed` is
 * told of each entry that is left out, and of each empty folder.
 */
export async function* walkFolder(
  folder: string,
  recursive: boolean,
  onPassed?: (path: string) => void,
): AsyncGenerator<FolderEntry> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(unreadable(folder));
  if (entries.length === 0) {
    onPassed?.(folder);
  } else if (entries.some(isKustomizationEntry)) {
    yield { type: 'kustomization', path: folder };
  } else if (entries.some(({ name }) => name === 'Chart.yaml')) {
    yield { type: 'chart', path: folder };
  } else {
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = join(folder, entry.name);
      if (entry.name.startsWith('.') || entry.name === 'node_modules') onPassed?.(path);
      else if (entry.isDirectory()) yield* recursive ? walkFolder(path, true, onPassed) : [];
      else if (hasManifestName(path)) yield { type: 'file', path };
      else onPassed?.(path);
    }
  }
}

export function unreadable(path: string) {
  return (error: unknown): never => {
    throw (error as NodeJS.ErrnoException).code === 'ENOENT'
      ? new OpsError('NotFound', `There is no file or folder ${path}.`)
      : new OpsError('InvalidArgument', `Cannot read ${path}: ${messageOf(error)}`);
  };
}
