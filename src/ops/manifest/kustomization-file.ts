import { statSync, type Dirent } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { nameKey } from '../model';

export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** Kustomize opens these names, so on Windows and macOS it also finds `Kustomization.yaml`. */
export function isKustomization(file: string): boolean {
  const key = nameKey(basename(file));
  return KUSTOMIZATION_NAMES.some((name) => nameKey(name) === key);
}

export function isKustomizationEntry(entry: Dirent): boolean {
  return !entry.isDirectory() && isKustomization(entry.name);
}

export async function kustomizationIn(folder: string): Promise<string | undefined> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const entry = entries.find(isKustomizationEntry);
  return entry && join(folder, entry.name);
}

export function hasKustomization(folder: string): boolean {
  return KUSTOMIZATION_NAMES.some((name) => isFile(join(folder, name)));
}

/** A kustomization's own file stands for its folder. */
export function folderOfSource(source: string): string {
  return isKustomization(source) && isFile(source) ? dirname(source) : source;
}

function isFile(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    return false;
  }
}
