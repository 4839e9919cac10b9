import { chmodSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { FolderSync, LocalFolder, refOf } from '../../src/ops';
import { deployment, eventually, pod, tempFolder, useNamespace } from '../support';
import { clusterFor, relayedClusterFor, signal } from '../support/ops';
import { policy } from '../support/streams';

const ns = useNamespace('sync');
const sh = (name, script) => ns.kubectl('exec', name, '--', 'sh', '-c', script);
/** Each file with its content, and each folder. */
const treeIn = async (name, folder) =>
  (
    await sh(
      name,
      `cd ${folder} && find . -mindepth 1 | sort | while read -r f; do echo "\${f#./}$([ -f "$f" ] && echo "=$(cat "$f")")"; done`,
    )
  )
    .split('\n')
    .filter(Boolean);
const podsOf = async (app) =>
  (await ns.kubectl.list('pods'))
    .filter(({ metadata }) => metadata.name.startsWith(`${app}-`) && !metadata.deletionTimestamp)
    .map(({ metadata }) => metadata.name);

async function syncing(
  context,
  { kind = 'pod', name = 'box', files = {}, cluster = undefined, ...rest },
) {
  cluster ??= await clusterFor(context);
  const subject = await ns.kubectl.get(kind, name);
  const permit = await policy.permit(cluster, 'sync', refOf(cluster.alias, subject), signal);
  const folder = rest.folder ?? new LocalFolder(tempFolder(files));
  const sync = new FolderSync({
    permit,
    subject,
    container: 'main',
    folder,
    toDirectory: '/app',
    ...rest,
  });
  context.onTestFinished(() => sync.dispose());
  await sync.start(signal);
  const at = (file) => join(folder.path, file);
  /** Does something to the local files, names them to the sync, and waits until it has ended. */
  const change = async (names, act) => {
    act(...names.map(at));
    for (const file of names) sync.noteChange(at(file));
    await eventually(() => sync.state.type !== 'syncing');
  };
  const save = (file, text) =>
    change(
      [file],
      (path) => (mkdirSync(dirname(path), { recursive: true }), writeFileSync(path, text)),
    );
  return {
    sync,
    change,
    save,
    remove: (file) => change([file], (path) => rmSync(path, { recursive: true })),
  };
}

beforeAll(async () => {
  const script = 'while [ ! -e /stop ]; do sleep 0.1; done';
  await ns.kubectl.create([
    pod('box'),
    pod('fragile', { script }),
    pod('locked', { container: { securityContext: { readOnlyRootFilesystem: true } } }),
    deployment('web', { replicas: 2, script }),
  ]);
  for (const name of ['pod/box', 'pod/fragile', 'pod/locked', 'deployment/web'])
    await ns.kubectl.ready(name);
});

describe.concurrent('a sync', () => {
  test('sends only what differs, and runs its command only after a change', async (context) => {
    await sh('box', 'mkdir /a; cd /a; printf same > same; printf old > run.sh; chmod 755 run.sh');
    const inode = await sh('box', 'stat -c %i /a/same');
    const files = {
      same: 'same',
      'run.sh': 'new',
      "it's $(a) b/-c": 'odd',
      '.gitignore': '*.log',
      'a.log': '',
    };
    const { sync, save } = await syncing(context, {
      files,
      toDirectory: '/a',
      afterSync: 'echo ran >> /a.runs',
    });

    expect([...sync.sent].sort()).toEqual(['.gitignore', "it's $(a) b/-c", 'run.sh']);
    expect(await treeIn('box', '/a')).toEqual([
      '.gitignore=*.log',
      "it's $(a) b",
      "it's $(a) b/-c=odd",
      'run.sh=new',
      'same=same',
    ]);
    expect(await sh('box', 'stat -c %a /a/run.sh')).toMatch(/^7/);

    await save('run.sh', 'new');
    await save('b.log', 'ignored');
    await save('run.sh', 'newer');
    expect(await sh('box', 'cat /a/run.sh /a.runs')).toMatch(/^newerran\nran\n?$/);
    expect(await sh('box', 'stat -c %i /a/same')).toBe(inode);
    expect(sync.state).toEqual({ type: 'current', headline: '1 pod in sync', reasons: [] });
  });

  test('deletes only what it has put there', async (context) => {
    await sh('box', 'mkdir -p /b/uploads; cd /b; printf image > theirs; printf same > same');
    const files = {
      same: 'same',
      ours: '1',
      edited: '1',
      'uploads/a': '1',
      'made/deep/a': '1',
      'shared/a': '1',
      'now.log': '1',
    };
    const { change, save, remove } = await syncing(context, { files, toDirectory: '/b' });
    await change(['link'], (path) => symlinkSync('ours', path));
    await sh('box', 'cd /b; printf 2 > edited; printf 2 > shared/data; ln -sf theirs link');
    await save('.gitignore', '*.log');
    for (const name of ['link', 'same', 'ours', 'edited', 'uploads', 'made', 'shared'])
      await remove(name);

    expect(await treeIn('box', '/b')).toEqual([
      '.gitignore=*.log',
      'edited=2',
      'link=image',
      'now.log=1',
      'same=same',
      'shared',
      'shared/data=2',
      'theirs=image',
      'uploads',
    ]);
  });

  test('follows a rename, a link, and a file that becomes a folder and back', async (context) => {
    const { sync, change, save } = await syncing(context, {
      files: { a: '1', lib: '2' },
      toDirectory: '/c',
    });
    await change(['a', 'b'], renameSync);
    await change(['link'], (path) => symlinkSync('b', path));
    await change(
      ['lib'],
      (path) => (rmSync(path), mkdirSync(path), writeFileSync(join(path, 'i'), '3')),
    );
    expect(await treeIn('box', '/c')).toEqual(['b=1', 'lib', 'lib/i=3', 'link=1']);

    await change(
      ['lib', 'link'],
      (lib, link) => (rmSync(lib, { recursive: true }), writeFileSync(lib, '4'), rmSync(link)),
    );
    await save('b', '5');
    expect(await treeIn('box', '/c')).toEqual(['b=5', 'lib=4']);
    expect(sync.state.type).toBe('current');
  });

  test('fills a folder that takes the place of a link to the same files', async (context) => {
    const { change } = await syncing(context, { files: { 'shared/a': '1' }, toDirectory: '/f' });
    await change(['lib'], (path) => symlinkSync('shared', path));
    await change(
      ['lib'],
      (path) => (rmSync(path), mkdirSync(path), writeFileSync(join(path, 'a'), '1')),
    );
    expect(await treeIn('box', '/f')).toEqual(['lib', 'lib/a=1', 'shared', 'shared/a=1']);
  });

  test('sends a file again that was away or different just when it was sent', async (context) => {
    const { sync, change } = await syncing(context, {
      files: { away: '1', emptied: '1' },
      toDirectory: '/g',
    });
    const { folder } = sync.request;
    const refresh = folder.refresh.bind(folder);
    const write = (...paths) => paths.forEach((path) => writeFileSync(path, '2'));
    // As a checkout does, between the reading of the folder and the sending.
    vi.spyOn(folder, 'refresh').mockImplementationOnce(async (...args) => {
      await refresh(...args);
      rmSync(join(folder.path, 'away'));
      writeFileSync(join(folder.path, 'emptied'), '');
    });
    await change(['away', 'emptied'], write);
    await change(['away', 'emptied'], write);
    expect(await treeIn('box', '/g')).toEqual(['away=2', 'emptied=2']);
  });

  test('makes a file executable that has become so, or that is so only here', async (context) => {
    await sh('box', 'mkdir /h; cd /h; printf 1 | tee early both there; chmod +x both there');
    const folder = new LocalFolder(tempFolder({ early: '1', both: '1', there: '1', late: '1' }));
    for (const name of ['early', 'both']) chmodSync(join(folder.path, name), 0o755);
    const { sync, change, remove } = await syncing(context, { folder, toDirectory: '/h' });
    await change(['late'], (path) => chmodSync(path, 0o755));
    expect(await sh('box', 'find /h -type f ! -perm -100')).toBe('');
    expect([...sync.sent].sort()).toEqual(['early', 'late']);
    await remove('late');
    expect(await treeIn('box', '/h')).toEqual(['both=1', 'early=1', 'there=1']);
  });

  test('is not called in sync while every file is excluded', async (context) => {
    const root = tempFolder({ '.gitignore': 'dist/*', 'dist/main.js': '1' });
    const folder = new LocalFolder(join(root, 'dist'), root);
    const { sync, save } = await syncing(context, { folder, toDirectory: '/i' });
    expect(sync.state).toMatchObject({ type: 'waiting', headline: 'no files to sync' });
    await save('../.gitignore', 'dist');
    expect(await treeIn('box', '/i')).toEqual(['main.js=1']);
    expect(sync.state.type).toBe('current');
  });

  test('fills every pod, and a restarted or a new one again', async (context) => {
    const { sync, save } = await syncing(context, {
      kind: 'deployment',
      name: 'web',
      files: { a: '1' },
    });
    await save('b', '2');
    const [first, second] = await podsOf('web');
    for (const name of [first, second]) expect(await treeIn(name, '/app')).toEqual(['a=1', 'b=2']);

    const before = sync.containers.map(({ id }) => id);
    await sh(first, 'touch /stop');
    await ns.kubectl('delete', 'pod', second, '--wait=false');
    await eventually(() => {
      expect(sync.containers.filter(({ id }) => before.includes(id))).toEqual([]);
      expect(sync.state.headline).toBe('2 pods in sync');
    });
    for (const name of await podsOf('web'))
      expect(await treeIn(name, '/app')).toEqual(['a=1', 'b=2']);
  });

  test('stops filling a container that each sync ends, until the next change', async (context) => {
    const afterSync = '[ "$(cat /app/a)" = good ] || touch /stop';
    const { sync, save } = await syncing(context, {
      name: 'fragile',
      files: { a: 'bad' },
      afterSync,
    });
    await eventually(() =>
      expect(sync.state.reasons[0]).toMatch(/restarted after each of the last 2 syncs/),
    );
    await expect(sh('fragile', 'ls /app')).rejects.toThrow(/No such file/);
    await save('a', 'good');
    expect(await treeIn('fragile', '/app')).toEqual(['a=good']);
  });

  test("shows a command's failure until it next succeeds", async (context) => {
    const afterSync = ['sh', '-c', 'grep -q good /d/a || { echo bad syntax >&2; exit 3; }'];
    const { sync, save } = await syncing(context, {
      files: { a: 'bad' },
      toDirectory: '/d',
      afterSync,
    });
    expect(sync.state.reasons).toEqual([
      'box: The command after the sync exited with code 3. bad syntax',
    ]);
    await save('a', 'good');
    expect(sync.state.type).toBe('current');
  });

  test('does not start where it cannot write, or with no folder', async (context) => {
    await expect(syncing(context, { name: 'locked', files: { a: '' } })).rejects.toMatchObject({
      code: 'Forbidden',
      message: expect.stringMatching(
        /could not change the files in \/app: .*Read-only file system/,
      ),
    });
    const folder = new LocalFolder(join(tempFolder(), 'typo'));
    await expect(syncing(context, { files: {}, folder })).rejects.toThrow(
      /There is no folder .*typo/,
    );
  });

  test('says so while the server is away, and then sends what was saved meanwhile', async (context) => {
    const { cluster, relay } = await relayedClusterFor(context);
    const { sync, save } = await syncing(context, {
      cluster,
      files: { a: '1' },
      toDirectory: '/e',
    });
    await relay.refuse();
    await save('a', '2');
    expect(sync.state.headline).toBe('1 of 1 pod not in sync');
    await relay.heal();
    await eventually(() => sync.state.type === 'current');
    expect(await treeIn('box', '/e')).toEqual(['a=2']);
  });
});
