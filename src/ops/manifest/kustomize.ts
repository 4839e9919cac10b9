import { execFile } from 'node:child_process';
import { readdir } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { OpsError, throwIfAborted } from '../model';
import { onPath } from './programs';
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
    const path = onPath(program);
    if (!path) continue;
    try {
      const { stdout } = await promisify(execFile)(path, [verb, resolve(folder)], {
        cwd: workingFolder,
        maxBuffer: MAX_SOURCE_BYTES,
        timeout: LONGEST_BUILD_SECONDS * 1000,
        signal,
      });
      return {
        text: stdout,
        file: folder,
        builtBy: await kustomizationIn(folder),
        generated: true,
      };
    } catch (error) {
      throwIfAborted(signal);
      const { code, killed, stderr, message } = error as Error & Record<string, unknown>;
      if (code === 'ENOENT') continue;
      const said = typeof stderr === 'string' ? stderr.trim() : '';
      const cause = killed ? `it took more than ${LONGEST_BUILD_SECONDS} s.` : said || message;
      throw new OpsError('InvalidManifest', `${program} ${verb} failed for ${folder}: ${cause}`);
    }
  }
  throw new OpsError(
    'InvalidConfig',
    `${folder} has a kustomization, but neither kustomize nor kubectl is on the PATH.`,
    { hint: 'Install one of them, then restart the editor.' },
  );
}
