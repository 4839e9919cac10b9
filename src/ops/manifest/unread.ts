// Which parts of a source gave no object, though they may have held one. Pruning must know of them.
import { existsSync } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, extname } from 'node:path';
import { isWithinFolder, throwIfAborted } from '../model';
import { hasManifestName, readTextFile, walkFolder } from './files';
import { ANY_KIND, kindsOfHeadless } from './headless';
import { layersOf } from './layers';
import { scanManifests } from './parse';
import { hasHead, holdsManifests, mayHoldManifests } from './recognise';
import type { Source } from './source';

export interface UnreadPart {
  readonly path: string;
  /** It completes a sentence that starts with the path. */
  readonly reason: string;
  /** The only kinds that it can hold, if that is known. */
  readonly kinds?: readonly string[];
}

const TOOL_FOLDER =
  /^(?:node_modules|\.(?:git|github|gitlab|hg|svn|jj|vscode|idea|devcontainer|cache|direnv|terraform|tox|venv|yarn))$/;
const VARIABLES_FILE = /^(?:values|vars|variables)\.(?:ya?ml|json)$/i;
const ENCRYPTED_ENDING = /\.(?:enc|encrypted|sops|age|gpg|asc|vault)$/i;
const ADDED_ENDING = /(?:\.[\w-]+|~)$/;
const PROSE_ENDING = /\.(?:md|txt|rst)$/i;
const SOPS_KIND_OR_DATA = /\b(?:kind|data)"?: *"?ENC\[/;

const EMPTY_FOLDER = 'is an empty folder';
export const ENCRYPTED = 'is encrypted, and was not read';

/** For a file that has no content, or a template or a kustomization that gives none. */
export function emptied(path: string, source?: Source): UnreadPart[] {
  if (VARIABLES_FILE.test(basename(path))) return [];
  if (source?.template === undefined) return [{ path, reason: 'contains no objects' }];
  return [partWith(path, 'renders no object', kindsSpeltIn(source.template))];
}

/** For a file whose documents were all taken for other data. */
export function headless(path: string, values: readonly unknown[]): UnreadPart[] {
  const kinds = values.flatMap(kindsOfHeadless);
  if (kinds.length === 0 || VARIABLES_FILE.test(basename(path))) return [];
  return [partWith(path, 'has the fields of a manifest, but no apiVersion and no kind', kinds)];
}

function kindsSpeltIn(template: string): string[] {
  return [...template.matchAll(/\bkind["']?:[ \t]*(.*)/g)].map(
    ([, rest = '']) => /^["']?(\w+)["']?\s*(?:[,}#]|$)/.exec(rest)?.[1] ?? ANY_KIND,
  );
}

function partWith(path: string, reason: string, kinds: readonly string[]): UnreadPart {
  const areKnown = kinds.length > 0 && !kinds.includes(ANY_KIND);
  return { path, reason, ...(areKnown && { kinds: [...new Set(kinds)] }) };
}

/** Kustomize takes an empty file among its resources without a word. */
export async function emptiedResources(folder: string, signal: AbortSignal): Promise<UnreadPart[]> {
  const parts: UnreadPart[] = [];
  for (const file of new Set((await layersOf(folder)).flatMap(({ resources }) => resources))) {
    const text = await readTextFile(file);
    // Parsing every file again would double the cost of a build.
    if (/^metadata:/m.test(text) && !/^items:/m.test(text)) continue;
    const { manifests, errors } = await scanManifests({ text, file }, signal, 1);
    if (manifests.length + errors.length === 0) parts.push(...emptied(file));
  }
  return parts;
}

/** Of the entries that a walk through `roots` left out, those that may hold an object. */
export async function unreadAmong(
  passed: readonly string[],
  roots: readonly string[],
  signal: AbortSignal,
): Promise<UnreadPart[]> {
  const search = {
    roots: await Promise.all(roots.map(realPathOf)),
    seen: new Set<string>(),
    signal,
  };
  const parts: UnreadPart[] = [];
  for (const path of passed) {
    const reason = await whyUnread(path, search);
    parts.push(...(reason ? [{ path, reason }] : await renamed(path)));
  }
  return parts;
}

/** `db.yaml.tpl` or `db.yaml.bak`, without the `db.yaml` that it makes or was. */
async function renamed(path: string): Promise<UnreadPart[]> {
  const plain = path.replace(ADDED_ENDING, '');
  if (basename(path).startsWith('.') || PROSE_ENDING.test(path)) return [];
  if (!hasManifestName(plain) || existsSync(plain)) return [];
  const text = await readTextFile(path).catch(() => '');
  const reason = `contains manifests and was not read, and there is no ${basename(plain)}`;
  return hasHead(text) ? [partWith(path, reason, kindsSpeltIn(text))] : [];
}

interface Search {
  readonly roots: readonly string[];
  /** Links may form a loop. */
  readonly seen: Set<string>;
  readonly signal: AbortSignal;
}

const realPathOf = (path: string) => realpath(path).catch(() => path);

async function whyUnread(path: string, search: Search): Promise<string | undefined> {
  throwIfAborted(search.signal);
  const name = basename(path);
  if (TOOL_FOLDER.test(name)) return undefined;
  const isHidden = name.startsWith('.');
  const stats = await stat(path).catch(() => undefined);
  if (!stats) return isHidden || PROSE_ENDING.test(name) ? undefined : 'is a broken link';
  if (!stats.isDirectory() && hidesManifest(path)) return ENCRYPTED;
  if (isHidden) {
    // A hidden file is never applied with its folder, but it joins the application if it is applied by itself.
    const holds = stats.isDirectory()
      ? folderMayHoldObjects(path, search)
      : hasManifestName(name) && fileMayHoldObjects(path, search);
    return (await holds) ? 'is hidden, and was not read' : undefined;
  }
  if (!stats.isDirectory()) return undefined;
  // A Git submodule that is not checked out looks like this.
  if ((await readdir(path).catch(() => undefined))?.length === 0) return EMPTY_FOLDER;
  const target = await realPathOf(path);
  if (search.roots.some((root) => isWithinFolder(target, root))) return undefined;
  return (await folderMayHoldObjects(path, search))
    ? 'is a link to a folder, which was not read'
    : undefined;
}

/** `db.yaml.enc`, but not `tls.key.enc`, and not once it has been decrypted beside itself. */
function hidesManifest(path: string): boolean {
  if (!ENCRYPTED_ENDING.test(extname(path))) return false;
  const plain = path.replace(ENCRYPTED_ENDING, '');
  if (hasManifestName(plain)) return !existsSync(plain);
  const name = basename(plain);
  return (
    !name.includes('.') && !['yaml', 'yml', 'json'].some((end) => existsSync(`${plain}.${end}`))
  );
}

async function folderMayHoldObjects(folder: string, search: Search): Promise<boolean> {
  const real = await realPathOf(folder);
  if (search.seen.has(real)) return false;
  search.seen.add(real);
  const passed: string[] = [];
  try {
    for await (const { type, path } of walkFolder(folder, true, (each) => passed.push(each)))
      if (type !== 'file' || (await fileMayHoldObjects(path, search))) return true;
  } catch {
    // Anything may be in a folder that cannot be listed.
    throwIfAborted(search.signal);
    return true;
  }
  for (const path of passed)
    if (![undefined, EMPTY_FOLDER].includes(await whyUnread(path, search))) return true;
  return false;
}

async function fileMayHoldObjects(file: string, { signal }: Search): Promise<boolean> {
  const text = await readTextFile(file).catch(() => undefined);
  if (text === undefined || SOPS_KIND_OR_DATA.test(text)) return true;
  if (!mayHoldManifests(text)) return false;
  const scanned = await scanManifests({ text, file }, signal, 1);
  return scanned.errors.length > 0 || holdsManifests({ text, file }, scanned);
}
