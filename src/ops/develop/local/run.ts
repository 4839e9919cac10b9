import { rmSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Permit } from '../../cluster';
import {
  count,
  describeRefOn,
  isWithinFolder,
  listSome,
  OpsError,
  type Disposable,
} from '../../model';
import { closeForwards, openForwards } from './forwards';
import type { LocalRunPlan } from './plan';
import { localEnvironmentOf, MOUNTS_VARIABLE, type LocalEnvironment } from './rewrite';

/** The forwards and files of a local program. Disposing of it removes them all. */
export interface LocalRun extends Disposable, Pick<LocalEnvironment, 'variables' | 'faults'> {
  /** What was rewritten and what cannot work, as lines. */
  readonly report: readonly string[];
}

const MOST_NAMES = 20;

/** `makeFolder` gives a new folder that only the user can enter. It is not called if nothing is mounted. */
export async function openLocalRun(
  plan: LocalRunPlan,
  permits: readonly Permit[],
  makeFolder: () => Promise<string>,
  signal: AbortSignal,
): Promise<LocalRun> {
  const forwards = await openForwards(plan, permits, signal);
  let folder: string | undefined;
  const dispose = () => {
    closeForwards(forwards);
    // An editor that is closing does not wait for a promise.
    if (folder) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  try {
    if (plan.mounts.paths.length > 0) await writeMounts(plan, (folder = await makeFolder()));
    const environment = localEnvironmentOf(plan, forwards, folder);
    const { variables, faults } = environment;
    return { variables, faults, report: reportOf(plan, environment, folder), dispose };
  } catch (error) {
    dispose();
    throw error;
  }
}

async function writeMounts({ mounts: { paths, files } }: LocalRunPlan, folder: string) {
  const localPath = (path: string) => {
    const local = join(folder, path);
    // A backslash is a plain character in a container, and a separator on Windows.
    if (isWithinFolder(local, folder)) return local;
    throw new OpsError('InvalidArgument', `The mounted path ${path} cannot be used here.`);
  };
  const folders = [
    ...paths.filter((path) => !files.has(path)).map(localPath),
    ...[...files.keys()].map((path) => dirname(localPath(path))),
  ];
  for (const each of new Set(folders)) await mkdir(each, { recursive: true, mode: 0o700 });
  for (const [path, content] of files) await writeFile(localPath(path), content, { mode: 0o600 });
}

function reportOf(
  { ref, container, values, mounts, overridden, leftOut, unknown }: LocalRunPlan,
  { rewritten, faults, caveats }: LocalEnvironment,
  folder: string | undefined,
): string[] {
  const listing = (opening: string, names: readonly string[]) =>
    names.length > 0 ? [`${opening}: ${listSome(names, MOST_NAMES)}.`] : [];
  const part = (title: string, lines: readonly string[]) =>
    lines.length > 0 ? [`${title}:`, ...lines.map((line) => `  ${line}`)] : [];
  const lines = [
    `Running with ${count(values.size, 'variable')} from container ${container} of ${describeRefOn(ref)}.`,
    ...part('Rewritten', rewritten),
    ...part(`Mounted files, below $${MOUNTS_VARIABLE} (${folder ?? ''})`, mounts.paths),
    ...part('Left out', [
      ...listing('The configuration sets these itself', overridden),
      ...listing('These are true only in the container', leftOut),
      ...listing('These have no known value', unknown),
      ...listing('These volumes exist only in the cluster', mounts.others),
    ]),
    ...part('May not work', [
      ...faults,
      ...caveats,
      'The program gets no traffic from the cluster, and an address in its code or files is not rewritten.',
    ]),
  ];
  // A mount's path comes from the cluster, and the lines go to a terminal.
  return lines.map((line) => line.replace(/\p{Cc}/gu, ' '));
}
