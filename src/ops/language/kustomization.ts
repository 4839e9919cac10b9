// A kustomization that is being typed: its fields, and the files that it names.
import { readdir, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import {
  hasManifestName,
  isKustomization,
  kustomizationIn,
  missingPathsOf,
  pathsNamedIn,
  readDocuments,
  type NamedPath,
  type Source,
} from '../manifest';
import { fileKey, isRecord } from '../model';
import { KUSTOMIZATION, KUSTOMIZATION_SCHEMA } from '../schema';
import { didYouMean, type Fault } from './checks/fault';
import { fieldFaults } from './checks/fields';
import { CURSOR, suggest, type Completion } from './completion';
import { findingsIn, placed, type ManifestFinding } from './findings';
import { spotAt } from './places';
import { sketch } from './sketch';

const MOST_FINDINGS = 500;

/** What would make the build fail, as far as this file and the disk tell. Kustomize is not run. */
export async function kustomizationFindings(source: Source): Promise<ManifestFinding[]> {
  const [read] = readDocuments(source);
  if (!read) return [];
  if ('error' in read)
    return findingsIn(source, { errors: [read.error], warnings: [], manifests: [] }, undefined);
  // Flux has a kind of the same name, which people also keep in such a file.
  if (!isRecord(read.value) || String(read.value.apiVersion).includes('fluxcd.io')) return [];
  const missing = await missingPathsOf(source.file ?? '', read.value);
  const faults = [
    ...fieldFaults(
      { ...KUSTOMIZATION, ...read.value },
      KUSTOMIZATION_SCHEMA,
      'in a kustomization',
    ).flatMap(asKustomizeReads),
    ...missing.map(({ path, message, meant }): Fault => ({
      code: 'missing-file',
      severity: 'error',
      message: message + didYouMean(meant),
      path,
      meant,
    })),
  ];
  const root = sketch(source.text, read.document);
  return faults.slice(0, MOST_FINDINGS).map((fault) => placed(source.text, root, fault));
}

/** Kustomize takes a key in any case, and passes over some values that it does not know. */
function asKustomizeReads(fault: Fault): Fault[] {
  if (fault.isInKey && fault.meant?.toLowerCase() === String(fault.path.at(-1)).toLowerCase())
    return [];
  return [fault.code === 'bad-value' ? { ...fault, severity: 'warning' } : fault];
}

function namedAt(text: string, offset: number) {
  const spot = spotAt(text, offset, KUSTOMIZATION);
  if (!spot || spot.isKey) return undefined;
  const named = pathsNamedIn(spot.object).find(({ path }) => isDeepStrictEqual(path, spot.path));
  return named && { named, ...spot };
}

/** The entries of the folder that has been typed so far. Undefined where no path belongs. */
export async function pathCompletion(
  { text, file = '' }: Source,
  offset: number,
): Promise<Completion | undefined> {
  const found = namedAt(text.slice(0, offset) + CURSOR + text.slice(offset), offset + 1);
  if (!found || found.word.isBare || !found.named.value.includes(CURSOR)) return undefined;
  const { named, object } = found;
  const [before = '', after = ''] = named.value.split(CURSOR);
  const typed = before.slice(before.lastIndexOf('/') + 1);
  const folder = resolve(dirname(file), before.slice(0, before.length - typed.length));
  const listed = new Set(
    pathsNamedIn(object).map(({ value }) => fileKey(resolve(dirname(file), value))),
  );
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const suggestions = entries
    .filter(
      ({ name }) =>
        name !== '.git' && !isKustomization(name) && !listed.has(fileKey(resolve(folder, name))),
    )
    .filter((entry) => entry.isDirectory() || takesFile(named, entry.name))
    .map((entry) => ({
      ...suggest('name', { value: entry.name, detail: entry.isDirectory() ? 'folder' : 'file' }),
      snippet: entry.name.replace(/[\\$}]/g, '\\$&'),
    }));
  return { start: offset - typed.length, end: offset + after.search(/\/|$/), suggestions };
}

function takesFile({ takes, path }: NamedPath, name: string): boolean {
  return takes !== 'folder' && (String(path[0]).endsWith('Generator') || hasManifestName(name));
}

/** The file that the path at an offset leads to. A folder leads to its kustomization. */
export async function fileNamedAt(
  { text, file = '' }: Source,
  offset: number,
): Promise<string | undefined> {
  const { named } = namedAt(text, offset) ?? {};
  const target = named && resolve(dirname(file), named.value);
  const stats = target && (await stat(target).catch(() => undefined));
  if (!stats) return undefined;
  return stats.isDirectory() ? kustomizationIn(target) : target;
}
