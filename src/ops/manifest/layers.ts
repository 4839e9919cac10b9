// What a kustomization is made from, as far as its own files tell. Kustomize is not run.
import { readFile, realpath, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { decodeText, leavesOf, textsAt } from '../model';
import { kustomizationIn } from './kustomization-file';
import { readDocuments } from './yaml/documents';

/** One kustomization of a build. */
interface KustomizeLayer {
  /** Its own file, and every file that it names. */
  readonly files: readonly string[];
  /** Those of the files that hold whole objects. */
  readonly resources: readonly string[];
  readonly namePrefix?: string;
  readonly nameSuffix?: string;
}

/** A folder's kustomization, and then those that it builds on. Remote ones are left out. */
export async function layersOf(
  folder: string,
  seen = new Set<string>(),
): Promise<KustomizeLayer[]> {
  const file = await kustomizationIn(folder);
  const real = file && (await realpath(folder));
  if (!file || !real || seen.has(real)) return [];
  seen.add(real);
  // Kustomize says what is wrong with a file that cannot be read.
  const [read] = readDocuments({ text: await readFile(file).then(decodeText, () => ''), file });
  const written = read && 'value' in read ? read.value : undefined;
  const textsOf = (pattern: string) => textsAt(written, pattern).map(({ value }) => value);
  const files = [file];
  const below: KustomizeLayer[] = [];
  // A generator's file may be written as `key=path`.
  const named = leavesOf(written).flatMap((text) => [text, text.replace(/^[^=]*=/, '')]);
  for (const path of new Set(named.map((text) => resolve(folder, text)))) {
    const stats = await stat(path).catch(() => undefined);
    if (stats?.isFile()) files.push(path);
    else if (stats?.isDirectory()) below.push(...(await layersOf(path, seen)));
  }
  const resources = textsOf('resources[]')
    .map((path) => resolve(folder, path))
    .filter((path) => files.includes(path));
  const [[namePrefix], [nameSuffix]] = [textsOf('namePrefix'), textsOf('nameSuffix')];
  return [{ files, resources, namePrefix, nameSuffix }, ...below];
}
