// Kustomize tries each resource as a file and as a folder, and reports both tries at every level.
import { basename, resolve, sep } from 'node:path';
import { KUSTOMIZE_FLAGS_SETTING, OpsError } from '../model';
import { readTextFile } from './files';
import { missingPathsOf } from './kustomization-paths';
import { layersOf } from './layers';
import { invalidAt, locationAt } from './source';
import { readDocuments } from './yaml/documents';
import { placesIn } from './yaml/locate';

const FLAGS_NEEDED = [
  [/must specify --enable-helm/, '--enable-helm'],
  [/security; file .* is not in or below/, '--load-restrictor=LoadRestrictionsNone'],
  [/external plugins disabled/, '--enable-alpha-plugins'],
] as const;

/** `command` is what was run for `folder`, and `log` what it printed. */
export async function explainFailure(
  command: string,
  folder: string,
  log: string,
): Promise<OpsError> {
  const cause = causeIn(log);
  const missing =
    /evalsymlink failure|unable to find one of|must resolve to a file/.test(cause) &&
    (await missingFileIn(folder, cause));
  if (missing) return missing;
  const [, flag] = FLAGS_NEEDED.find(([words]) => words.test(cause)) ?? [];
  const hint = flag && `To allow this, add ${flag} to the setting ${KUSTOMIZE_FLAGS_SETTING}.`;
  const short = cause.replaceAll(resolve(folder) + sep, '');
  return new OpsError('InvalidManifest', `${command} failed for ${folder}: ${short}`, { hint });
}

function causeIn(log: string): string {
  const error = log
    .replace(/^# Warning.*/gm, '')
    .trim()
    .replace(/^error: /i, '')
    // Some versions of kubectl log an error of several lines as a record.
    .replace(/^E\d{4} .*?"command failed" err=<\s*(.*?)\s*>$/s, '$1');
  const [, base, innermost = error] =
    /^.*recursed accumulation of path '(.*?)': (.*)$/s.exec(error) ?? [];
  const [, asFile, asFolder] =
    /accumulation err='(.*?)': (must build at directory.*|(?:couldn't make|cycle|failed to run).*)$/s.exec(
      innermost,
    ) ?? [];
  const cause = ((asFolder?.startsWith('must build') ? asFile : asFolder) ?? innermost)
    .replace(/^(?:accumulating \w+: )+/, '')
    .replace(/^(?:accumulating|merging) resources from '(.*?)'/, '$1')
    // The configuration of a generator can hold the values of a Secret or a chart.
    .replace(/ with config: `.*`/s, '');
  return base ? `in ${base}: ${cause}` : cause;
}

/** Only a file that kustomize has named is blamed. */
async function missingFileIn(folder: string, cause: string): Promise<OpsError | undefined> {
  for (const {
    files: [file = ''],
  } of await layersOf(folder)) {
    const source = { text: await readTextFile(file).catch(() => ''), file };
    const [read] = readDocuments(source);
    if (!read || 'error' in read) continue;
    const missing = (await missingPathsOf(file, read.value)).find(({ value }) =>
      cause.includes(basename(value)),
    );
    if (!missing) continue;
    const { start } = (await placesIn(read.document))(missing.path).value;
    return invalidAt(
      locationAt(source, start),
      missing.message,
      missing.meant && `Did you mean "${missing.meant}"?`,
    );
  }
  return undefined;
}
