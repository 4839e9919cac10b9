import { readdir } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { messageOf, OpsError, withDeadline } from '../model';
import { describeExit, runProgram } from '../programs';
import { MAX_SOURCE_BYTES, type Source } from './source';

const BUILDERS = [
  ['kustomize', 'build'],
  ['kubectl', 'kustomize'],
] as const;
const LONGEST_BUILD_SECONDS = 120;

export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

export function isKustomization(file: string): boolean {
  return KUSTOMIZATION_NAMES.includes(basename(file));
}

export async function kustomizationIn(folder: string): Promise<string | undefined> {
  const name = (await readdir(folder).catch(() => [])).find(isKustomization);
  return name && join(folder, name);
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
