import { dirname } from 'node:path';
import {
  listSome,
  OpsError,
  stringifyJson,
  throwIfAborted,
  timeSlicer,
  toOpsError,
  type TemplateDialect,
} from '../model';
import { download, isUrl } from './download';
import { isFolder, readTextFile, walkFolder, type FolderEntry } from './files';
import { isTemplateFile, renderTemplate, type TemplateContext } from './jinja';
import { isKustomization } from './kustomization-file';
import { buildKustomization, type KustomizeOptions } from './kustomize';
import { scanDocuments, scanManifests, type Manifest, type ScannedManifests } from './parse';
import { isEncrypted, isForeign } from './recognise';
import type { Source } from './source';
import {
  emptied,
  emptiedResources,
  ENCRYPTED,
  headless,
  unreadAmong,
  type UnreadPart,
} from './unread';
import type { ReadDocument } from './yaml/documents';
import { readSmallFiles, streamDocuments } from './yaml/threaded';

/** Where manifests come from. */
export interface ManifestInput extends KustomizeOptions {
  /** Texts that are already at hand. */
  readonly texts?: readonly Source[];
  /** Files, folders and URLs. */
  readonly paths?: readonly string[];
  readonly recursive?: boolean;
  /** Render every text as Jinja. A file named like `*.yaml.j2` is rendered in any case. */
  readonly jinja?: boolean;
  readonly dialect?: TemplateDialect;
  readonly variablesFor?: (file: string | undefined) => Promise<TemplateContext>;
  /** What an editor holds of a file, which then stands in for what is on disk. */
  readonly openText?: (file: string) => string | undefined;
  /** Where absence means deletion: a file that is encrypted, or a Git LFS pointer, is not "other data". */
  readonly refusesPlainText?: boolean;
  /** Told of each part that was skipped or is empty, and may have held an object. */
  readonly onUnread?: (part: UnreadPart) => void;
  /** Told of each file or kustomization that cannot be read, which is then left out. */
  readonly onFault?: (error: OpsError, path: string) => void;
}

/** The texts of a call's `manifest`: YAML or JSON, an object, or a list of those. */
export function inlineSourcesOf(manifest: unknown): Source[] {
  const textOf = (item: unknown) => (typeof item === 'string' ? item : stringifyJson(item, 2));
  return Array.isArray(manifest)
    ? manifest.map((item, index) => ({ text: textOf(item ?? null), file: `manifest[${index}]` }))
    : [{ text: textOf(manifest) }];
}

/** Every object of an input. Without `onFault` it throws at the first fault, so that nothing is half applied. */
export async function readInput(input: ManifestInput, signal: AbortSignal): Promise<Manifest[]> {
  const manifests: Manifest[][] = [];
  const skipped: Skipped[] = [];
  const add = (part: ScannedManifests | Skipped) => {
    if ('what' in part) skipped.push(part);
    else if (part.errors[0]) throw part.errors[0];
    else manifests.push(part.manifests);
  };
  for (const text of input.texts ?? [])
    add(await scanManifests(await renderIfTemplate(text, input), signal, 1));
  const { onUnread, paths = [] } = input;
  const passed: string[] = [];
  const pause = timeSlicer();
  for (const entry of await readEntries(input, signal, (path) => passed.push(path))) {
    await pause();
    throwIfAborted(signal);
    try {
      const part = await scanEntry(entry, input, signal, 1);
      add(part);
      if (onUnread) for (const each of await unreadIn(entry, part, signal)) onUnread(each);
    } catch (error) {
      if (!input.onFault || signal.aborted) throw error;
      input.onFault(toOpsError(error), entry.path);
    }
  }
  if (onUnread) for (const each of await unreadAmong(passed, paths, signal)) onUnread(each);
  return withSkipped(manifests.flat(), skipped, input);
}

type ScannedEntry = (ScannedManifests & { source: Source }) | Skipped;

async function unreadIn(
  { type, path }: InputEntry,
  part: ScannedEntry,
  signal: AbortSignal,
): Promise<readonly UnreadPart[]> {
  if ('what' in part) return part.unread;
  if (part.manifests.length === 0) return emptied(path, part.source);
  return type === 'kustomization' ? emptiedResources(path, signal) : [];
}

/** What one file, URL or kustomization holds, read up to `mostErrors`. */
export async function scanEntry(
  { type, path, named, saved }: InputEntry,
  input: ManifestInput,
  signal: AbortSignal,
  mostErrors: number,
): Promise<ScannedEntry> {
  if (type === 'chart') {
    const unread = [{ path, reason: 'is a Helm chart, which was not read' }];
    return { path, what: 'a Helm chart', unread };
  }
  const source = await (type === 'kustomization'
    ? buildKustomization(path, input, signal)
    : readSource(path, input, signal, saved));
  let skipped: Skipped | undefined;
  const skip = (values: readonly unknown[]) => (skipped = otherData(path, source, values));
  const documents = streamDocuments(source, signal);
  const mayBeOther = type === 'file' && !named;
  const isOther = (value: unknown) =>
    isEncrypted(value) ||
    (isForeign(value) && !(input.refusesPlainText && typeof value === 'string'));
  const scanned = await scanDocuments(
    mayBeOther ? unlessOtherData(documents, isOther, skip) : documents,
    mostErrors,
  );
  return skipped ?? { ...scanned, source };
}

interface Skipped {
  readonly path: string;
  readonly what: string;
  /** Empty if it is known to be something else than a manifest. */
  readonly unread: readonly UnreadPart[];
}

function otherData(path: string, source: Source, values: readonly unknown[]): Skipped {
  if (values.some(isEncrypted))
    return { path, what: 'encrypted by SOPS', unread: [{ path, reason: ENCRYPTED }] };
  const isEmpty = values.every((value) => Object.keys(value ?? {}).length === 0);
  return {
    path,
    what: 'not a manifest',
    unread: isEmpty ? emptied(path, source) : headless(path, values),
  };
}

/** What was skipped is told with the first object. If there is none, it is the reason why. */
function withSkipped(
  [first, ...rest]: readonly Manifest[],
  skipped: readonly Skipped[],
  { onFault }: ManifestInput,
): Manifest[] {
  if (!first) {
    if (skipped.length === 0 || onFault) return [];
    const reasons = listSome(
      skipped.map(({ path, what }) => `${path} is ${what}`),
      3,
    );
    throw new OpsError('InvalidManifest', `The input contains no objects: ${reasons}.`);
  }
  const warnings = skipped.map(({ path, what }) => ({
    message: `Skipped: this is ${what}.`,
    location: { file: path, line: 1, column: 1 },
  }));
  return [{ ...first, warnings: [...warnings, ...first.warnings] }, ...rest];
}

export type InputEntry = FolderEntry & {
  readonly named?: true;
  /** The file's text, if that has been read already. */
  readonly saved?: string;
};

/** `inputEntriesOf`, with the texts of those files that are best read together. */
export async function readEntries(
  input: ManifestInput,
  signal: AbortSignal,
  onPassed?: (path: string) => void,
): Promise<InputEntry[]> {
  const entries: InputEntry[] = [];
  for await (const entry of inputEntriesOf(input, onPassed)) {
    throwIfAborted(signal);
    entries.push(entry);
  }
  const files = entries.filter(({ type, path }) => type === 'file' && !isUrl(path));
  const texts = await readSmallFiles(
    files.map(({ path }) => path),
    signal,
  );
  return entries.map((entry) => ({ ...entry, saved: texts.get(entry.path) }));
}

/** All that reading an input would open, run or fetch. */
export async function* inputEntriesOf(
  input: ManifestInput,
  onPassed?: (path: string) => void,
): AsyncGenerator<InputEntry> {
  for (const path of input.paths ?? []) {
    if (isUrl(path)) yield { type: 'file', path, named: true };
    else if (await isFolder(path)) yield* walkFolder(path, input.recursive ?? true, onPassed);
    else if (isKustomization(path)) yield { type: 'kustomization', path: dirname(path) };
    else yield { type: 'file', path, named: true };
  }
}

/** The text of one file or URL, rendered if it is a template. */
export async function readSource(
  path: string,
  input: ManifestInput,
  signal: AbortSignal,
  saved?: string,
): Promise<Source> {
  if (isUrl(path)) return renderIfTemplate(await download(path, signal), input);
  const text = input.openText?.(path) ?? saved ?? (await readTextFile(path));
  return renderIfTemplate({ text, file: path }, input);
}

export async function renderIfTemplate(
  source: Source,
  { jinja, dialect, variablesFor }: ManifestInput,
): Promise<Source> {
  if (source.generated || !(jinja || isTemplateFile(source.file ?? ''))) return source;
  if (source.selection) throw partOfGenerated(source.file);
  return renderTemplate(source, (await variablesFor?.(source.file)) ?? {}, dialect);
}

/** Reading the whole of it instead would apply or delete more than was asked for. */
function partOfGenerated(file = 'The text'): OpsError {
  return new OpsError('InvalidArgument', `${file} is a template, so it can only be read whole.`);
}

/** Passes the documents on, but holds back those of other data until one that is not has come. */
async function* unlessOtherData(
  documents: AsyncIterable<ReadDocument>,
  isOther: (value: unknown) => boolean,
  allWereOther: (values: readonly unknown[]) => void,
): AsyncGenerator<ReadDocument> {
  let held: ReadDocument[] | undefined = [];
  for await (const read of documents) {
    if (held && !('error' in read) && isOther(read.value)) {
      held.push(read);
      continue;
    }
    yield* [...(held ?? []), read];
    held = undefined;
  }
  if (held?.length) allWereOther(held.map((read) => 'value' in read && read.value));
}
