import { spawn } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import {
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { beforeAll, describe, expect, test } from 'vitest';
import {
  cancelled,
  listRemoteFiles,
  readRemoteFile,
  statRemoteFile,
  writeRemoteFile,
} from '../../src/ops';
import { copyFrom, copyTo } from '../../src/ops/stream';
import { readScript } from '../../src/ops/stream/exec/script';
import {
  configMap,
  container,
  eventually,
  pod,
  tempFile,
  tempFolder,
  useNamespace,
} from '../support';
import { clusterFor, relayedClusterFor, signal } from '../support/ops';
import { entryOf, podRef } from '../support/streams';

const ns = useNamespace('copy');
const ref = podRef(ns.name, 'box');
const sh = (script, ...args) =>
  ns.kubectl('exec', 'box', '--container=main', '--', 'sh', '-c', script, 'sh', ...args);
const enter = async (context, name = 'main') => entryOf(await clusterFor(context), ref, name);
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
const BIG = 16_000_000;

/** A folder on a disk of 1 MiB, which only a process of this test has mounted. */
async function tinyDisk({ onTestFinished, skip }) {
  const folder = tempFolder();
  const script = 'mount -t tmpfs -o size=1m tiny "$0" && echo old > "$0/data" && echo && cat';
  const holder = spawn('unshare', ['--map-root-user', '--mount', 'sh', '-c', script, folder]);
  onTestFinished(() => void holder.stdin.end());
  const mounted = await Promise.race([
    once(holder.stdout, 'data').then(() => true),
    once(holder, 'exit').then(
      () => false,
      () => false,
    ),
  ]);
  skip(!mounted, 'This machine cannot mount a disk in a user namespace.');
  return `/proc/${holder.pid}/root${folder}`;
}

beforeAll(async () => {
  const volumeMounts = [
    { name: 'tiny', mountPath: '/tiny' },
    { name: 'config', mountPath: '/config' },
  ];
  const spec = {
    containers: [
      { ...container('main'), volumeMounts },
      container('bare', 'rm /bin/sh /bin/tar; exec sleep 86400'),
    ],
    volumes: [
      { name: 'tiny', emptyDir: { medium: 'Memory', sizeLimit: '1Mi' } },
      { name: 'config', configMap: { name: 'config' } },
    ],
  };
  await ns.kubectl.create([configMap('config', { key: 'value' }), pod('box', { spec })]);
  await ns.kubectl.ready('pod/box');
});

describe.concurrent('copying', () => {
  test('takes a folder there and back, with odd names, modes and links', async (context) => {
    const name = `-rf "it's" $(id) *`;
    const files = {
      'run.sh': '#!/bin/sh\n',
      '.hidden': '',
      '--help/é 世界': 'x',
      [`${'long/'.repeat(30)}data`]: randomBytes(3_000_001),
    };
    const from = join(
      tempFolder(
        Object.fromEntries(Object.entries(files).map(([path, data]) => [`${name}/${path}`, data])),
      ),
      name,
    );
    chmodSync(join(from, 'run.sh'), 0o751);
    mkdirSync(join(from, 'empty'), 0o750);
    symlinkSync('../run.sh', join(from, '--help/link'));
    const entry = await enter(context);
    const tally = { files: 4, bytes: 3_000_012 };

    expect(await copyTo(entry, { from, toDirectory: '-odd dir', signal })).toEqual(tally);
    const data = `${'long/'.repeat(30)}data`;
    expect(
      await sh(
        'cd "./-odd dir"; ls -A; cd "./$1"; stat -c %a run.sh empty; sha256sum < "$2"',
        name,
        data,
      ),
    ).toBe(`${name}\n751\n750\n${sha256(files[data])}  -\n`);

    const toDirectory = join(tempFolder(), 'new');
    expect(await copyFrom(entry, { from: `-odd dir/${name}/`, toDirectory, signal })).toEqual(
      tally,
    );
    const back = join(toDirectory, name);
    expect(readdirSync(toDirectory)).toEqual([name]);
    expect(readdirSync(back, { recursive: true }).sort()).toEqual(
      readdirSync(from, { recursive: true }).sort(),
    );
    for (const [path, data] of Object.entries(files))
      expect(sha256(readFileSync(join(back, path)))).toBe(sha256(data));
    expect(['.', 'run.sh', 'empty'].map((path) => statSync(join(back, path)).mode)).toEqual(
      ['.', 'run.sh', 'empty'].map((path) => statSync(join(from, path)).mode),
    );
    expect(readlinkSync(join(back, '--help/link'))).toBe('../run.sh');
  });

  test('merges into a folder that exists, both ways', async (context) => {
    await sh('mkdir -p /merge/app/sub; cd /merge/app; echo old > sub/both; echo remote > remote');
    const folder = tempFolder({ 'app/sub/both': 'new\n', 'app/.local': 'local\n' });
    const entry = await enter(context);
    await copyTo(entry, { from: join(folder, 'app'), toDirectory: '/merge', signal });
    expect(
      await sh('cd /merge/app; cat sub/both remote .local; rm .local; echo newer > sub/both'),
    ).toBe('new\nremote\nlocal\n');
    await copyFrom(entry, { from: '/merge/app', toDirectory: folder, signal });
    expect(
      ['sub/both', 'remote', '.local'].map((path) =>
        readFileSync(join(folder, 'app', path), 'utf8'),
      ),
    ).toEqual(['newer\n', 'remote\n', 'local\n']);
  });

  test.for([
    ['a file where a folder comes', 'echo old > z', 'z/inner', 'z is not a folder there'],
    ['a folder where a file comes', 'mkdir z', 'z', 'z is a folder there'],
  ])('%s stops a merge before it changes anything', async ([, prepare, path, cause], context) => {
    const toDirectory = `/clash-${path.length}`;
    await sh(`mkdir -p $1/app; cd $1/app; echo old > a; ${prepare}`, toDirectory);
    const from = join(tempFolder({ 'app/a': 'new', [`app/${path}`]: 'new' }), 'app');
    await expect(copyTo(await enter(context), { from, toDirectory, signal })).rejects.toMatchObject(
      {
        code: 'Conflict',
        message: expect.stringContaining(`app/${cause}. Nothing was copied.`),
      },
    );
    expect(await sh('cat $1/app/a; ls -A $1', toDirectory)).toBe('old\napp\n');
  });

  test('takes all of a file whose size is wrong, and refuses a folder of such', async (context) => {
    const [entry, toDirectory] = [await enter(context), tempFolder()];
    await sh(': > /empty');
    for (const from of ['/proc/version', '/sys/class/net/lo/mtu', '/empty']) {
      const content = await sh('cat $1', from);
      expect(await copyFrom(entry, { from, toDirectory, signal })).toEqual({
        files: 1,
        bytes: content.length,
      });
      expect(readFileSync(join(toDirectory, basename(from)), 'utf8')).toBe(content);
    }
    await expect(copyFrom(entry, { from: '/proc/sys/fs', toDirectory, signal })).rejects.toThrow(
      /proc.sys.fs.*one by one/,
    );
  });

  test('follows a link that is named, and leaves out links that lead outside', async (context) => {
    await sh(
      'mkdir /links; cd /links; echo a > a; ln a hard; ln -s /etc out; ln -s ../etc up; mkfifo pipe',
    );
    const [entry, toDirectory] = [await enter(context), tempFolder()];
    await copyFrom(entry, { from: '/config/key', toDirectory, signal });
    expect(readFileSync(join(toDirectory, 'key'), 'utf8')).toBe('value');
    const { files, skipped } = await copyFrom(entry, {
      from: '/links',
      toDirectory,
      signal,
    });
    expect([files, skipped.length]).toEqual([2, 3]);
    expect(readdirSync(join(toDirectory, 'links')).sort()).toEqual(['a', 'hard']);
  });

  const scriptOf = (source) => ({ purpose: 'speak', source, args: [], needs: 'echo' });

  test('a script stays until all of its output has been read', async (context) => {
    const script = scriptOf(`head -c ${BIG} /dev/zero; : slow`);
    const isRunning = async () => (await sh('ps -o args')).includes('/dev/zero; : slow');
    const read = async (output) => {
      let [bytes, wasWaiting] = [0, undefined];
      for await (const { length } of output) {
        bytes += length;
        if (bytes > BIG - 3_000_000) wasWaiting ??= await isRunning();
      }
      return { bytes, wasWaiting };
    };

    expect(await readScript(await enter(context), script, signal, read)).toEqual({
      bytes: BIG,
      wasWaiting: true,
    });
  });

  test('a script ends when its reader has gone, even while it cannot notice', async (context) => {
    const script = scriptOf(`head -c 1000 /dev/zero; exec sleep 4321`);
    const read = async (output) => {
      await output[Symbol.asyncIterator]().next();
      await eventually(async () => expect(await sh('ps -o args')).toMatch(/^sleep 4321/m));
      throw new Error('No more is wanted.');
    };

    await expect(readScript(await enter(context), script, signal, read)).rejects.toThrow('No more');
    await eventually(async () =>
      expect(await sh('ps -o stat,args')).not.toMatch(/sleep 4321|^Z.*sleep/m),
    );
  });

  test('output that ends early is an error, whatever the exit code', async (context) => {
    // It leaves the subshell that it is put in, and so ends the whole script before the mark.
    const script = scriptOf('echo part); exit 0; (:');
    await expect(readScript(await enter(context), script, signal, text)).rejects.toThrow(
      'its output was cut short',
    );
  });

  test('names what is missing', async (context) => {
    const [entry, bare, toDirectory] = [
      await enter(context),
      await enter(context, 'bare'),
      tempFolder(),
    ];
    const options = { toDirectory, signal };
    await expect(copyFrom(entry, { ...options, from: '/none' })).rejects.toMatchObject({
      code: 'NotFound',
      message: expect.stringContaining('/none'),
    });
    await expect(
      copyTo(entry, { ...options, from: join(toDirectory, 'none') }),
    ).rejects.toMatchObject({ code: 'NotFound' });
    await expect(copyFrom(bare, { ...options, from: '/bin' })).rejects.toThrow(
      'it has no shell to run tar with',
    );
    await expect(
      copyTo(bare, { ...options, from: tempFile('big', Buffer.alloc(BIG)) }),
    ).rejects.toThrow('it has no shell to run tar with');
    expect(readdirSync(toDirectory)).toEqual([]);
  });

  test('a local file that cannot be read stops the copy', async (context) => {
    const folder = tempFolder({ 'logs/a': Buffer.alloc(BIG), 'logs/b': 'soon gone' });
    const onProgress = () => rmSync(join(folder, 'logs/b'), { force: true });
    const options = {
      from: join(folder, 'logs'),
      toDirectory: '/vanishing',
      signal,
      onProgress,
    };
    await expect(copyTo(await enter(context), options)).rejects.toThrow(/ENOENT.*logs.b/);
    await eventually(async () => expect(await sh('ls -A /vanishing')).toBe(''));
  });

  test('a full disk in the container is an error, and the old file stays', async (context) => {
    await sh('echo old > /tiny/data');
    const entry = await enter(context);
    await expect(
      copyTo(entry, {
        from: tempFile('data', Buffer.alloc(BIG)),
        toDirectory: '/tiny',
        signal,
      }),
    ).rejects.toThrow(/No space left|short write/);
    await expect(
      writeRemoteFile(entry, '/tiny/data', Buffer.alloc(2_000_000), signal),
    ).rejects.toThrow('No space left');
    expect(await sh('ls -A /tiny; cat /tiny/data')).toBe('data\nold\n');
  });

  test('a full local disk is an error, and the old file stays', async (context) => {
    const toDirectory = await tinyDisk(context);
    await sh('mkdir /roomy; head -c $1 /dev/zero > /roomy/data', String(BIG));
    await expect(
      copyFrom(await enter(context), { from: '/roomy/data', toDirectory, signal }),
    ).rejects.toMatchObject({ code: 'Failed', message: expect.stringContaining('no space left') });
    expect(readdirSync(toDirectory)).toEqual(['data']);
    expect(readFileSync(join(toDirectory, 'data'), 'utf8')).toBe('old\n');
  });

  test.for([
    ['a cut', 'Unreachable'],
    ['cancelling', 'Cancelled'],
  ])('%s leaves no short file on either side', async ([, code], context) => {
    await sh('mkdir /$1; head -c $2 /dev/zero > /$1/big', code, String(BIG));
    const { relay, cluster } = await relayedClusterFor(context);
    const entry = await entryOf(cluster, ref, 'main');
    const interrupted = () => {
      const stop = new AbortController();
      const interrupt = () => (code === 'Cancelled' ? stop.abort(cancelled()) : relay.cut());
      return { signal: stop.signal, onProgress: (bytes) => bytes > BIG / 2 && interrupt() };
    };
    const toDirectory = tempFolder();
    await expect(
      copyFrom(entry, { from: `/${code}/big`, toDirectory, ...interrupted() }),
    ).rejects.toMatchObject({ code });
    expect(readdirSync(toDirectory)).toEqual([]);
    await eventually(async () => expect(await sh('ps -o args')).not.toContain(`/${code} big`));
    const from = tempFile('other', Buffer.alloc(BIG));
    await expect(
      copyTo(entry, { from, toDirectory: `/${code}`, ...interrupted() }),
    ).rejects.toMatchObject({ code });
    await eventually(async () => expect(await sh('ls -A /$1', code)).toBe('big\n'));
  });
});

describe.concurrent("a container's files", () => {
  test('are listed, read and written, keeping mode and links', async (context) => {
    await sh(
      'mkdir -p /app/..dots; cd /app; echo one > "$1"; chmod 640 "./$1"; ln -s "./$1" link; ln -s none broken',
      '-a b\nc',
    );
    const entry = await enter(context);
    expect(await listRemoteFiles(entry, '/app', signal)).toEqual([
      { name: '-a b\nc', kind: 'file', isLink: false },
      { name: 'broken', kind: 'other', isLink: true },
      { name: 'link', kind: 'file', isLink: true },
      { name: '..dots', kind: 'folder', isLink: false },
    ]);
    expect(await statRemoteFile(entry, '/app/link', signal)).toMatchObject({
      kind: 'file',
      size: 4,
      writable: true,
    });
    const content = randomBytes(100_000);
    await writeRemoteFile(entry, '/app/link', content, signal);
    expect(
      await sh(
        'cd /app; stat -c %a ./-a*; sha256sum < link; readlink link; ls -A | grep -c kubeops; true',
      ),
    ).toBe(`640\n${sha256(content)}  -\n./-a b\nc\n0\n`);
    expect(sha256(await readRemoteFile(entry, '/app/link', signal))).toBe(sha256(content));
  });

  test('can be written where they are mounted one by one, and not where they are read-only', async (context) => {
    const entry = await enter(context);
    await writeRemoteFile(entry, '/etc/hosts', Buffer.from('# mine\n'), signal);
    expect(await sh('cat /etc/hosts')).toBe('# mine\n');
    await expect(
      writeRemoteFile(entry, '/config/key', Buffer.from('x'), signal),
    ).rejects.toMatchObject({ code: 'Forbidden' });
    await expect(readRemoteFile(entry, '/dev/zero', signal)).rejects.toThrow('not a regular file');
  });
});
