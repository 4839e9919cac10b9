import { resolve } from 'node:path';
import { KUSTOMIZE_FLAGS_SETTING, messageOf, OpsError, withDeadline } from '../model';
import { describeExit, runProgram } from '../programs';
import { kustomizationIn } from './kustomization-file';
import { explainFailure } from './kustomize-failure';
import { MAX_SOURCE_BYTES, type Source } from './source';

const BUILDERS = [
  ['kustomize', 'build'],
  ['kubectl', 'kustomize'],
] as const;
const LONGEST_BUILD_SECONDS = 120;

/** What the user allows kustomize. */
export interface KustomizeOptions {
  /** Whether it may be run. */
  readonly trusted?: boolean;
  readonly kustomizeFlags?: readonly string[];
}

/** Version managers such as asdf and mise choose the program's version by `workingFolder`. */
export async function buildKustomization(
  folder: string,
  { trusted, kustomizeFlags: flags = [] }: KustomizeOptions,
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
  // The build would go to a file, and look as if it held no objects.
  if (flags.some((flag) => /^(?:-o|--output(?:=|$))/.test(flag)))
    throw new OpsError('InvalidConfig', `${KUSTOMIZE_FLAGS_SETTING} cannot have --output.`);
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
        runProgram(program, [verb, resolve(folder), ...flags], {
          folder: workingFolder,
          limit,
          signal,
        }),
    ).catch((error: unknown) => {
      throw error instanceof OpsError ? error : failure(messageOf(error));
    });
    if (!exit) continue;
    if (exit.code !== 0) {
      const log = exit.stderr.trim() || `it ${describeExit(exit)}.`;
      throw await explainFailure(`${program} ${verb}`, folder, log);
    }
    return {
      text: exit.stdout.toString(),
      file: folder,
      builtBy: await kustomizationIn(folder),
      buildFlags: flags,
      generated: true,
    };
  }
  throw new OpsError(
    'InvalidConfig',
    `${folder} has a kustomization, but neither kustomize nor kubectl is on the PATH.`,
    { hint: 'Install one of them, then restart the editor.' },
  );
}
