import { readdir, readFile, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { unreadable } from '../../manifest';
import { decodeText, OpsError } from '../../model';
import { decodeBase64, type Entries } from './data';
import { parseEnvFile } from './env-file';

/** The most that the server stores in one Secret or ConfigMap. */
const MOST_BYTES = 2 ** 20;

interface FileSource {
  /** A file, or a folder whose files each become a key. */
  readonly path: string;
  /** By default, the file's name. */
  readonly key?: string;
}

/** Where the values of a Secret or ConfigMap come from. Each source says how it is encoded. */
export interface DataSources {
  readonly data?: Readonly<Record<string, string>>;
  readonly encodedData?: Readonly<Record<string, string>>;
  readonly files?: readonly FileSource[];
  readonly envFile?: string;
}

/** What is wrong with a key, if anything. */
export function keyProblem(key: string): string | undefined {
  if (/^(?!\.$|\.\.)[-.\w]{1,253}$/.test(key)) return undefined;
  return `"${key}" is not a valid key: use letters, digits, "-", "_" and ".".`;
}

/** `known`, with the values of `sources` added. */
export async function readDataSources(
  sources: DataSources,
  known: Entries = new Map(),
): Promise<Entries> {
  const entries = new Map(known);
  let size = [...known.values()].reduce((sum, value) => sum + value.length, 0);
  for await (const [key, value] of valuesOf(sources)) {
    const problem = entries.has(key) ? `The key "${key}" is given twice.` : keyProblem(key);
    if (problem) throw new OpsError('InvalidArgument', problem);
    size += value.length;
    if (size > MOST_BYTES) throw tooLarge(`With "${key}" the data`);
    entries.set(key, value);
  }
  return entries;
}

async function* valuesOf({
  data = {},
  encodedData = {},
  files = [],
  envFile,
}: DataSources): AsyncGenerator<readonly [string, Buffer]> {
  for (const [key, text] of Object.entries(data)) yield [key, Buffer.from(text)];
  for (const [key, text] of Object.entries(encodedData))
    yield [key, decodeBase64(text, `encodedData.${key}`)];
  for (const source of files) {
    for (const { path, key = basename(path) } of await filesOf(source))
      yield [key, await readBytes(path)];
  }
  if (envFile === undefined) return;
  for (const [key, text] of parseEnvFile(decodeText(await readBytes(envFile)), envFile))
    yield [key, Buffer.from(text)];
}

/** Like kubectl, it takes only the regular files of a folder, and none from its subfolders. */
async function filesOf({ path, key }: FileSource): Promise<FileSource[]> {
  if (key !== undefined || !(await stat(path).catch(unreadable(path))).isDirectory())
    return [{ path, key }];
  const entries = await readdir(path, { withFileTypes: true }).catch(unreadable(path));
  return entries.filter((entry) => entry.isFile()).map(({ name }) => ({ path: join(path, name) }));
}

async function readBytes(path: string): Promise<Buffer> {
  const stats = await stat(path).catch(unreadable(path));
  if (!stats.isFile()) throw new OpsError('InvalidArgument', `${path} is not a file.`);
  if (stats.size > MOST_BYTES) throw tooLarge(path);
  return readFile(path).catch(unreadable(path));
}

function tooLarge(what: string): OpsError {
  return new OpsError(
    'InvalidArgument',
    `${what} is larger than 1 MiB, the most that a Secret or ConfigMap holds.`,
  );
}
