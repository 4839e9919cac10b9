import { dirname, relative, sep } from 'node:path';
import { isMatch } from 'picomatch';
import { isKustomization, kustomizationIn, type IgnoreOptions } from '../manifest';
import { fileKey, isWithinFolder, nameKey, writtenPath } from '../model';

export interface SaveRule extends IgnoreOptions {
  readonly files: string;
  readonly cluster: string;
  readonly namespace?: string;
  /** It came with the project, so the user may never have read it. */
  readonly fromWorkspace: boolean;
}

/** `kubeops.applyOnSave` as it is written for one workspace folder. */
interface RulesSetting {
  readonly rules: readonly Record<string, unknown>[];
  readonly folder: string;
  readonly fromWorkspace: boolean;
}

/** The first rule that matches a file. */
export function saveRuleFor(
  file: string,
  { rules, folder, fromWorkspace }: RulesSetting,
): SaveRule | undefined {
  const rule = rules.find(({ files }) => isText(files) && matchesGlob(files, folder, file));
  // A cluster that is given wrongly must not become the default one.
  const { files, cluster = 'default', namespace } = rule ?? {};
  if (!rule || !isText(files) || !isText(cluster)) return undefined;
  return {
    files,
    cluster,
    namespace: isText(namespace) ? namespace : undefined,
    fromWorkspace,
    ignoreLabels: textsIn(rule.ignoreLabels),
    ignoreAnnotations: textsIn(rule.ignoreAnnotations),
    ignoreFields: textsIn(rule.ignoreFields),
  };
}

/** A glob counts from the folder, or from the root. On Windows a backslash separates, and escapes nothing. */
export function matchesGlob(glob: string, folder: string, file: string): boolean {
  const withSlashes = (text: string) => text.replaceAll(sep, '/');
  const pattern = withSlashes(nameKey(writtenPath(glob)));
  return [relative(fileKey(folder), fileKey(file)), fileKey(file)].some((path) =>
    isMatch(withSlashes(path), pattern, { dot: true, windows: false }),
  );
}

const isText = (value: unknown): value is string => typeof value === 'string' && value !== '';
const textsIn = (list: unknown) => [list].flat().filter((item) => typeof item === 'string');

/**
 * The kustomization, within `root`, whose folder holds a file. A rule's glob easily catches such a file,
 * and applying a base or a patch as it is written would undo what the build made of it.
 */
export async function kustomizationAbove(
  file: string,
  root: string | undefined,
): Promise<string | undefined> {
  if (isKustomization(file)) return undefined;
  for (let at = file; dirname(at) !== at && isWithinFolder(dirname(at), root); at = dirname(at)) {
    const found = await kustomizationIn(dirname(at));
    if (found) return found;
  }
  return undefined;
}
