// Which local folder holds a program's code, and whether it is the same code.
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { basename, dirname, join, posix, sep } from 'node:path';
import { text } from 'node:stream/consumers';
import { groupBy, isSameFile, pathWithin } from '../../model';
import { readScript } from '../../stream';
import { RUNTIMES, type PathMapping } from './runtimes';
import type { DebugTarget } from './target';

const MOST_FILES = 5000;
/** Folders of other people's code. */
export const LIBRARY_FOLDERS = ['node_modules', 'site-packages', 'dist-packages', '__pycache__'];

/** $1 is the folder, $2 the script, and the rest tests for `find`. Both paths are printed without links. */
const HASH_FILES = `cd "$1" || exit 0
pwd -P; readlink -f "$2" || echo; shift 2
[ "$(pwd -P)" = / ] && depth='-maxdepth 1'
find -L . $depth \\( -name '.?*' ${LIBRARY_FOLDERS.map((name) => `-o -name ${name}`).join(' ')} \\) -prune -o -type f \\( "$@" \\) -print 2>/dev/null |
  head -n ${MOST_FILES} | tr '\\n' '\\0' | xargs -0 -r sha256sum
exit 0`;

/** A Go program holds the paths that it was built from. Those of modules have a version in them. */
const LIST_GO_FILES = `tr '\\0' '\\n' < /proc/$1/exe | grep -a '^[[:alnum:]/][[:print:]]*\\.go$' | grep -v @v | head -n ${MOST_FILES * 4}`;

export interface SourceMatch {
  /** Absent if no local folder holds the code. */
  readonly mapping?: PathMapping;
  /** Where the code is in the container, if that is known. */
  readonly remoteRoot?: string;
  /** Paths below the roots. Absent if the two sides could not be compared. */
  readonly differing?: readonly string[];
}

/** `localFiles` are the candidates. `localRoot` is the folder, if the user has named it. */
export async function matchSources(
  target: DebugTarget,
  localFiles: readonly string[],
  localRoot: string | undefined,
  signal: AbortSignal,
): Promise<SourceMatch> {
  if (target.runtime === 'go')
    return matchBuildPaths(await readGoPaths(target, signal), localFiles, localRoot);
  const { remoteRoot, hashes } = await readHashes(target, signal);
  if (remoteRoot === undefined) return {};
  const holders = rootsHolding(localFiles.map(withSlashes), [...hashes.keys()]);
  const roots = localRoot
    ? [[...holders.keys()].find((root) => isSameFile(root, localRoot)) ?? localRoot]
    : likeliest(holders);
  const compared = await Promise.all(
    roots.map(async (root) => {
      const shared = holders.get(root)?.filter((path) => hashes.get(path)) ?? [];
      const differing: string[] = [];
      for (const path of shared)
        if (!(await hasHash(join(root, path), hashes.get(path)))) differing.push(path);
      return { root, differing, same: shared.length - differing.length };
    }),
  );
  const [best] = compared.sort((a, b) => b.same - a.same);
  if (!best) return { remoteRoot };
  const isCompared = best.same + best.differing.length > 0;
  return {
    remoteRoot,
    mapping: { localRoot: join(best.root), remoteRoot },
    differing: isCompared ? best.differing.sort() : undefined,
  };
}

async function readHashes(target: DebugTarget, signal: AbortSignal) {
  const { access, runtime, survey } = target;
  const { folder, script } = codeFolderOf(target);
  const hashes = new Map<string, string | undefined>();
  // Without a shell, only the script's name is known.
  if (folder && script && !survey.listeners) hashes.set(posix.relative(folder, script), undefined);
  if (!folder || !survey.listeners) return { remoteRoot: folder, hashes };
  const tests = RUNTIMES[runtime].endings.flatMap((ending) => ['-o', '-name', `*${ending}`]);
  const args = [folder, script ?? '.', ...tests.slice(1)];
  const listing = { purpose: 'list its code', needs: 'readlink', source: HASH_FILES, args };
  const [root, realScript = '', ...lines] = (await readScript(access, listing, signal, text)).split(
    '\n',
  );
  for (const line of lines) {
    const [, hash, path] = /^(\w{64}) {2}\.\/(.+)$/.exec(line) ?? [];
    if (hash && path) hashes.set(path, hash);
  }
  // Node knows a script by its real path, which in a mounted ConfigMap is in a hidden folder.
  const tail = script && `/${posix.relative(folder, script)}`;
  const isMoved = runtime === 'node' && tail && realScript.endsWith(tail);
  return {
    remoteRoot: isMoved ? realScript.slice(0, -tail.length) || '/' : root || folder,
    hashes,
  };
}

/** The working folder, unless the program's script lies elsewhere. */
function codeFolderOf({ runtime, entry = '', process: { folder } }: DebugTarget) {
  const isOwnScript =
    RUNTIMES[runtime].endings.some((ending) => entry.endsWith(ending)) &&
    !entry.split('/').some((name) => LIBRARY_FOLDERS.includes(name));
  if (!isOwnScript || !(folder ?? entry).startsWith('/')) return { folder };
  const script = posix.resolve(folder ?? '/', entry);
  return {
    folder: folder && script.startsWith(`${folder}/`) ? folder : posix.dirname(script),
    script,
  };
}

async function readGoPaths({ access, process }: DebugTarget, signal: AbortSignal) {
  if (!process.isGo || !process.folder) return [];
  const args = [String(process.pid)];
  const script = { purpose: 'read its program', needs: 'tr', source: LIST_GO_FILES, args };
  return (await readScript(access, script, signal, text)).split('\n');
}

/** Of the local modules, the one with the most files in the program. */
export async function matchBuildPaths(
  built: readonly string[],
  localFiles: readonly string[],
  localRoot: string | undefined,
): Promise<SourceMatch> {
  const standard = built
    .find((path) => path.endsWith('/runtime/proc.go'))
    ?.replace(/runtime\/proc\.go$/, '');
  const own = built.filter((path) => !standard || !path.startsWith(standard));
  const modules = localFiles.filter((file) => basename(file) === 'go.mod').map(dirname);
  const matches = [];
  for (const module of localRoot ? [localRoot] : modules) {
    const name = /^module\s+"?([^\s"]+)/m.exec(await contentOf(join(module, 'go.mod')))?.[1];
    const paths = localFiles.flatMap((file) => pathWithin(file, module) ?? []).map(withSlashes);
    for (const [remoteRoot, { length }] of rootsHolding(own, paths))
      // With -trimpath, a module's name stands for its folder.
      if (remoteRoot.startsWith('/') || remoteRoot === name)
        matches.push({ mapping: { localRoot: module, remoteRoot }, length });
  }
  return { mapping: matches.sort((a, b) => b.length - a.length)[0]?.mapping };
}

/** For each folder below which some of `relatives` are among `files`, which ones. */
function rootsHolding(files: readonly string[], relatives: readonly string[]) {
  const wanted = new Set(relatives);
  const found = [...new Set(files)].flatMap((file) =>
    [...file.matchAll(/\//g)]
      .map(({ index }) => ({ root: file.slice(0, index), path: file.slice(index + 1) }))
      .filter(({ path }) => wanted.has(path)),
  );
  const groups = [...groupBy(found, ({ root }) => root)];
  return new Map(groups.map(([root, all]) => [root, all.map(({ path }) => path)]));
}

/** The services of one repository have files of the same names, so several are compared. */
function likeliest(holders: ReadonlyMap<string, readonly string[]>): string[] {
  const ranked = [...holders].sort(([a, x], [b, y]) => y.length - x.length || a.length - b.length);
  const most = ranked[0]?.[1].length ?? 0;
  return ranked
    .filter(([, { length }]) => length * 2 >= most)
    .slice(0, 50)
    .map(([root]) => root);
}

/** Git on Windows changes the ends of lines, which moves no breakpoint. */
async function hasHash(file: string, hash: string | undefined): Promise<boolean> {
  const content = await contentOf(file);
  return [content, content.replaceAll('\r\n', '\n')].some(
    (each) => createHash('sha256').update(each, 'latin1').digest('hex') === hash,
  );
}

function contentOf(file: string): Promise<string> {
  return readFile(file, 'latin1').catch(() => '');
}

function withSlashes(path: string): string {
  return path.replaceAll(sep, '/');
}
