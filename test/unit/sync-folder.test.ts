import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { LocalFolder, projectFolderOf } from '../../src/ops';
import { syncStateOf } from '../../src/ops/develop/sync/state';
import { OpsError } from '../../src/ops/model';
import { tempFolder } from '../support/files';

const { signal } = new AbortController();
const empty = (names) => Object.fromEntries(names.map((name) => [name, '']));
const namesIn = (folder) => [...folder.files.keys()].sort();

async function read(root, source = '.') {
  const folder = new LocalFolder(join(root, source), root);
  await folder.refresh(new Set(['']), signal);
  return folder;
}

async function change(folder, name) {
  await folder.refresh(new Set([folder.nameAffectedBy(join(folder.path, name))]), signal);
}

describe('which files are synced', () => {
  test('are those that git would add, also from a folder within the repository', async () => {
    const root = tempFolder({
      '.gitignore': '\uFEFF*.log\r\n/top.txt\r\nnode_modules/\r\napi/cache\r\n**/secret/*.pem\r\n',
      'api/.gitignore': '!keep.log\n/local.env\nbuild/\n',
      'api/lib/.gitignore': '*.js\n!main.js\n',
      ...empty([
        ...['a.log', 'keep.log', 'top.txt', 'local.env', 'build', 'A.LOG', '...'].map(
          (name) => `api/${name}`,
        ),
        ...['main.js', 'gen.js', 'local.env', 'build/out', 'keep.log'].map(
          (name) => `api/lib/${name}`,
        ),
        ...['node_modules/x/i.js', 'cache/c', 'secret/k.pem', 'secret/k.pub'].map(
          (name) => `api/${name}`,
        ),
      ]),
    });
    const git = (...args) =>
      execFileSync('git', ['-c', 'core.excludesFile=', ...args], {
        cwd: join(root, 'api'),
        encoding: 'utf8',
      });
    git('init', '--quiet', root);
    const byGit = git('ls-files', '--others', '--exclude-standard').trim().split('\n').sort();

    expect(byGit).toContain('lib/main.js');
    expect(namesIn(await read(root, 'api'))).toEqual(byGit);
    expect(namesIn(await read(root)).filter((name) => name.startsWith('.git/'))).toEqual([]);
  });

  test.for([
    ['*.md', ['a.md'], ['docs/b.md']],
    ['**/*.md\n!README.md', ['a.md', 'docs/b.md'], ['README.md']],
    ['**.md', ['a.md', 'docs/b.md'], ['a.txt']],
    ['/tmp/\r\n  ./cache  \r\n# src', ['tmp/a', 'cache/b/c'], ['src/tmp/a', '# src']],
    ['*/temp*', ['a/temp1', 'a/temp/x'], ['temp', 'a/b/temp']],
    ['docs\n!docs/api/keep.txt', ['docs/a', 'docs/api/b'], ['docs/api/keep.txt']],
    [
      '*\n!src\n!.dockerignore\nsrc/*.test.js',
      ['a', 'b/c', 'src/a.test.js'],
      ['src/a.js', 'src/b/c.test.js'],
    ],
    ['{a,b}.txt\n[!x].go', ['{a,b}.txt'], ['a.txt']],
  ])('.dockerignore with %j', async ([rules, left, taken]) => {
    const root = tempFolder({ '.dockerignore': rules, ...empty([...left, ...taken]) });
    expect(namesIn(await read(root))).toEqual(['.dockerignore', ...taken].sort());
  });

  test('the folder that was chosen is not itself ignored, and the other patterns still hold in it', async () => {
    const root = tempFolder({
      '.gitignore': 'dist\n.env',
      '.dockerignore': '*\n**/*.pem',
      ...empty(['dist/main.js', 'dist/.env', 'dist/key.pem']),
    });
    expect(namesIn(await read(root, 'dist'))).toEqual(['main.js']);
  });

  test('a change to an ignore file counts at once', async () => {
    const folder = await read(tempFolder(empty(['a.js', 'b.log'])));
    writeFileSync(join(folder.path, '.gitignore'), '*.log');
    await change(folder, '.gitignore');
    expect(namesIn(folder)).toEqual(['.gitignore', 'a.js']);
  });

  test('a folder that comes or goes is one change, and an ignored file is none', async () => {
    const folder = await read(tempFolder({ '.gitignore': 'out', 'old/a': '', 'older/a': '' }));
    rmSync(join(folder.path, 'old'), { recursive: true });
    for (const name of ['new', 'out']) {
      mkdirSync(join(folder.path, name, 'deep'), { recursive: true });
      writeFileSync(join(folder.path, name, 'deep/b'), '');
    }
    for (const name of ['old', 'new']) await change(folder, name);
    const { files } = folder;
    await change(folder, 'out/deep/b');

    expect(namesIn(folder)).toEqual(['.gitignore', 'new/deep/b', 'older/a']);
    expect(folder.files).toBe(files);
    expect(folder.nameAffectedBy(`${folder.path}-other/a`)).toBeUndefined();
  });

  test('what cannot be sent is named', async () => {
    const root = tempFolder(empty(['big', 'two\nlines']));
    truncateSync(join(root, 'big'), 50_000_001);
    expect((await read(root)).skipped.sort()).toEqual([
      'big (larger than 50 MB)',
      'two\nlines (its name has a line break)',
    ]);
  });

  test('a folder that has gone is an error, and is not taken for an empty one', async () => {
    const folder = await read(tempFolder({ 'src/a': '' }), 'src');
    rmSync(folder.path, { recursive: true });
    await expect(change(folder, '')).rejects.toThrow(/^There is no folder .*src\.$/);
    expect(namesIn(folder)).toEqual(['a']);
  });
});

test("a file's project is the nearest one in the workspace", () => {
  const root = tempFolder(empty(['package.json', 'api/go.mod', 'api/cmd/main.go', 'docs/a.md']));
  expect(projectFolderOf(join(root, 'api/cmd/main.go'), [root])).toBe(join(root, 'api'));
  expect(projectFolderOf(join(root, 'docs/a.md'), [join(root, 'docs')])).toBeUndefined();
});

describe('"in sync" is said only of what is known', () => {
  const pod = (phase) => ({ metadata: {}, status: { phase } });
  const feed = (...pods) => ({ state: 'live', items: new Map(pods.entries()) });
  const done = { pod: 'a', isBusy: false };
  const error = new OpsError('Unreachable', 'No answer.');
  const facts = { feed: feed(pod('Running'), pod('Failed')), runs: [done], isReading: false };

  test.for([
    [{}, 'current', '1 pod in sync'],
    [{ isReading: true }, 'syncing', 'syncing'],
    [{ runs: [{ ...done, isBusy: true }] }, 'syncing', 'syncing'],
    [{ feed: feed(pod('Running'), pod('Pending')) }, 'waiting', '1 of 2 pods in sync'],
    [{ feed: { ...facts.feed, state: 'stale', error } }, 'waiting', 'pods unknown'],
    [{ feed: feed(), runs: [] }, 'waiting', 'no pod runs'],
    [{ runs: [done, { ...done, problem: error }] }, 'failed', '1 of 2 pods not in sync'],
    [{ runs: [{ ...done, commandFailure: 'It exited.' }] }, 'failed', 'command failed'],
    [{ folderProblem: error }, 'failed', 'sync failed'],
  ])('%#', ([more, type, headline]) => {
    expect(syncStateOf({ ...facts, ...more })).toMatchObject({ type, headline });
  });
});
