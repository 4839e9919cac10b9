import { statSync, type Dirent } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { messageOf, nameKey, OpsError, withDeadline } from '../model';
import { describeExit, runProgram } from '../programs';
import { MAX_SOURCE_BYTES, type Source } from './source';

const BUILDERS = [
  ['kustomize', 'build'],
  ['kubectl', 'kustomize'],
] as const;
const LONGEST_BUILD_SECONDS = 120;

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

/** Version managers such as asdf and mise choose the program's version by `workingFolder`. */
export async function buildKustomization(
  folder: string,
  trusted: boolean,
  signal: AbortSignal,
  workingFolder = folder,
): Promise<Source> {
  if (!trusted) {
    throw new OpsError(
      'Blocked',
      `${folder} needs kustomize, which is run only in a trusted workspace.`,
      {
        hint: 'Trust the workspace with "Workspaces: Manage Workspace Trust".',
      },
    );
  }
  for (const [program, verb] of BUILDERS) {
    const failure = (cause: string) =>
      new OpsError('InvalidManifest', `${program} ${verb} failed for ${folder}: ${cause}`);
    const limit = {
      bytes: MAX_SOURCE_BYTES,
      error: () => failure(`it printed more than ${MAX_SOURCE_BYTES / 2 ** 20} MiB.`),
    };
    const exit = await withDeadline(
      LONGEST_BUILD_SECONDS,
      () => failure(`it took more than ${LONGEST_BUILD_SECONDS} s.`),
      signal,
      (signal) =>
        runProgram(program, [verb, resolve(folder)], { folder: workingFolder, limit, signal }),
    ).catch((error: unknown) => {
      throw error instanceof OpsError ? error : failure(messageOf(error));
    });
    if (!exit) continue;
    if (exit.code !== 0) throw failure(exit.stderr.trim() || `it ${describeExit(exit)}.`);
    return {
      text: exit.stdout.toString(),
      file: folder,
      builtBy: await kustomizationIn(folder),
      generated: true,
    };
  }
  throw new OpsError(
    'InvalidConfig',
    `${folder} has a kustomization, but neither kustomize nor kubectl is on the PATH.`,
    { hint: 'Install one of them, then restart the editor.' },
  );
}
