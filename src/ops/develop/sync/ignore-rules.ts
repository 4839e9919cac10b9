// What `.gitignore` and `.dockerignore` files leave out of a folder.
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, posix, relative, sep } from 'node:path';
import ignore from 'ignore';
import picomatch from 'picomatch';
import { isSameFile } from '../../model';

const GIT = '.gitignore';
const DOCKER = '.dockerignore';

/** Says whether one file's rules exclude a path below it, include it again, or do not mention it. */
type Rules = (path: string, isFolder: boolean) => boolean | undefined;

/** Rules, and the way from their folder to the one that is being read. */
type Placed = readonly [rules: Rules, way: string];

export function isIgnoreFile(path: string): boolean {
  return [GIT, DOCKER].includes(basename(path));
}

/** The rules that hold in one folder. */
export class IgnoreRules {
  private constructor(
    private readonly folder: string,
    /** The nearest is first, and has the last word. */
    private readonly git: readonly Placed[],
    private readonly docker: readonly Placed[],
  ) {}

  /**
   * It reads upwards to the repository's root, or outside a repository to `top`. The folder was
   * chosen, so a pattern that excludes all of it, such as `dist`, does not count.
   */
  static of(folder: string, top: string | undefined): IgnoreRules {
    const placed = (name: string, parse: (text: string) => Rules) =>
      foldersUpTo(folder, top).flatMap((each): Placed[] => {
        const text = textOf(join(each, name));
        if (text === undefined) return [];
        const way = relative(each, folder).replaceAll(sep, '/');
        const excludesAll = (patterns: string) => way !== '' && parse(patterns)(way, true);
        const lines = text.split('\n');
        const kept = excludesAll(text) ? lines.filter((line) => !excludesAll(line)) : lines;
        return [[parse(kept.join('\n')), way]];
      });
    return new IgnoreRules(folder, placed(GIT, gitRules), placed(DOCKER, dockerRules).slice(0, 1));
  }

  excludes(name: string, isFolder: boolean): boolean {
    const say = (all: readonly Placed[]) =>
      all
        .map(([rules, way]) => rules(posix.join(way, name), isFolder))
        .find((word) => word !== undefined);
    return name === '.git' || say(this.git) === true || say(this.docker) === true;
  }

  /** Docker reads only the file at the root of its context, and Git one in every folder. */
  within(name: string): IgnoreRules {
    const folder = join(this.folder, name);
    const down = ([rules, way]: Placed): Placed => [rules, posix.join(way, name)];
    const text = textOf(join(folder, GIT));
    const own: Placed[] = text === undefined ? [] : [[gitRules(text), '']];
    return new IgnoreRules(folder, [...own, ...this.git.map(down)], this.docker.map(down));
  }
}

function foldersUpTo(folder: string, top: string | undefined): string[] {
  const all = [folder];
  for (let each = folder; dirname(each) !== each; each = dirname(each)) all.push(dirname(each));
  const root = all.findIndex((each) => existsSync(join(each, '.git')));
  const last = root >= 0 ? root : all.findIndex((each) => isSameFile(each, top));
  return all.slice(0, Math.max(0, last) + 1);
}

function textOf(file: string): string | undefined {
  return existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : undefined;
}

function gitRules(text: string): Rules {
  const rules = ignore({ ignorecase: false, allowRelativePaths: true }).add(text);
  return (path, isFolder) => {
    const { ignored, unignored } = rules.test(isFolder ? `${path}/` : path);
    return ignored || unignored ? ignored : undefined;
  };
}

/** Unlike Git's, each pattern starts at the root, and an exception reaches into an excluded folder. */
function dockerRules(text: string): Rules {
  const patterns = text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '' && line !== '!' && !line.startsWith('#'))
    .map((line) => {
      const glob = posix.join('/', line.replace(/^!\s*/, '')).replace(/^\/|\/$/g, '') || '.';
      const options = { dot: true, nobrace: true, noextglob: true, nonegate: true, posix: true };
      // Docker takes `**.log` for `**/*.log`.
      const whole = glob.replace(/\*\*(?=[^/])/g, '**/*');
      const matches = picomatch([whole, `${whole}/**`], options);
      return { isException: line.startsWith('!'), matches, base: picomatch.scan(glob).base };
    });
  const mayReachInto = (folder: string) =>
    patterns.some(
      ({ isException, base }) =>
        isException &&
        (base === '' || `${base}/`.startsWith(`${folder}/`) || folder.startsWith(`${base}/`)),
    );
  return (path, isFolder) => {
    const last = patterns.findLast(({ matches }) => matches(path));
    return last && !last.isException && !(isFolder && mayReachInto(path));
  };
}
