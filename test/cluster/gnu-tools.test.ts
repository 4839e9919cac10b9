// Most images have GNU tar, bash or dash, and the sandbox's has none. So this machine's are mounted.
import { existsSync, readdirSync, readFileSync, statSync, chmodSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import {
  findShell,
  listRemoteFiles,
  readRemoteFile,
  startShell,
  writeRemoteFile,
} from '../../src/ops';
import { copyFrom, copyTo, surveyRemoteFiles } from '../../src/ops/stream';
import {
  container,
  eventually,
  onSandbox,
  pod,
  tempFile,
  tempFolder,
  useNamespace,
} from '../support';
import { clusterFor, signal } from '../support/ops';
import { entryOf, podRef, screenOf } from '../support/streams';

const ns = useNamespace('gnu');
const sh = (script, ...args) =>
  ns.kubectl('exec', 'box', '--container=gnu', '--', 'sh', '-c', script, 'sh', ...args);
const enter = async (context, name = 'gnu') =>
  entryOf(await clusterFor(context), podRef(ns.name, 'box'), name);

describe.runIf(onSandbox).concurrent('with dash, bash and GNU tools', () => {
  beforeAll(async () => {
    const folders = ['usr', 'lib', 'lib64'].filter((name) => existsSync(`/${name}`));
    const withPath = (name, value) => ({
      ...container(name),
      command: [
        '/bin/sh',
        '-c',
        '/bin/ln -sf /usr/bin/dash /bin/sh; : > /tmp/ready; exec /bin/sleep 86400',
      ],
      startupProbe: {
        exec: { command: ['/bin/test', '-e', '/tmp/ready'] },
        periodSeconds: 1,
        failureThreshold: 60,
      },
      env: [{ name: 'PATH', value }],
      volumeMounts: folders.map((name) => ({ name, mountPath: `/${name}`, readOnly: true })),
    });
    const spec = {
      containers: [withPath('gnu', '/usr/bin'), withPath('toolless', '/nowhere')],
      volumes: folders.map((name) => ({ name, hostPath: { path: `/${name}` } })),
    };
    await ns.kubectl.create(pod('box', { spec }));
    await ns.kubectl.ready('pod/box');
    expect(await sh('tar --version')).toContain('GNU tar');
  });

  test('a folder goes there and back, with odd names and modes', async (context) => {
    const name = `-C "it's" $(id) a\\n*`;
    const deep = `${'long/'.repeat(30)}é 世界`;
    const from = join(tempFolder({ [`${name}/run.sh`]: 'run', [`${name}/${deep}`]: 'deep' }), name);
    chmodSync(join(from, 'run.sh'), 0o751);
    const [entry, toDirectory] = [await enter(context), tempFolder()];
    const tally = { files: 2, bytes: 7 };
    expect(await copyTo(entry, { from, toDirectory: '/in\\t', signal })).toEqual(tally);
    expect(await sh('cd "/in\\\\t/$1"; stat -c %a run.sh; cat "$2"', name, deep)).toBe('751\ndeep');
    expect(await copyFrom(entry, { from: `/in\\t/${name}`, toDirectory, signal })).toEqual(tally);
    expect(readFileSync(join(toDirectory, name, deep), 'utf8')).toBe('deep');
    expect(statSync(join(toDirectory, name, 'run.sh')).mode & 0o777).toBe(0o751);
  });

  test('a file whose name looks like an escape is copied out', async (context) => {
    await sh('echo found > "/$1"', 'a\\nb');
    const toDirectory = tempFolder();
    await copyFrom(await enter(context), { from: '/a\\nb', toDirectory, signal });
    expect(readFileSync(join(toDirectory, 'a\\nb'), 'utf8')).toBe('found\n');
  });

  test('a sync recognises a file whose name sha256sum escapes', async (context) => {
    const names = ['a\\r', 'Icon\r', 'plain'];
    await sh('mkdir /s; cd /s; touch "$@"', ...names);
    const found = await surveyRemoteFiles(await enter(context), '/s', names, signal);
    expect([...found.keys()]).toEqual(names);
  });

  /** More than the sockets on the way can hold, which is up to 36 MB for each of three hops. */
  const SIZE = 128_000_000;

  /** The change is made while the file is on its way, as this process reads nothing meanwhile. */
  async function copyWhile(context, name, change) {
    await sh('truncate -s $2 /$1', name, String(SIZE));
    const toDirectory = tempFolder();
    let changed;
    const onProgress = () =>
      (changed ??= ns.kubectl.blocking('exec', 'box', '--container=gnu', '--', 'sh', '-c', change));
    const copying = copyFrom(await enter(context), {
      from: `/${name}`,
      toDirectory,
      signal,
      onProgress,
    });
    return { result: await copying.catch((error) => error), toDirectory };
  }

  test('a log that grows is copied up to the size that it had', async (context) => {
    const { result } = await copyWhile(context, 'growing', 'echo more >> /growing');
    expect(result).toEqual({ files: 1, bytes: SIZE, changed: ['growing'] });
  });

  test('a file that shrinks is an error, and not a file filled with zeros', async (context) => {
    const { result, toDirectory } = await copyWhile(context, 'shrinking', ': > /shrinking');
    expect(result).toMatchObject({ code: 'Failed', message: expect.stringContaining('shrank') });
    expect(readdirSync(toDirectory)).toEqual([]);
  });

  test('a missing tar is named', async (context) => {
    const entry = await enter(context, 'toolless');
    const options = { toDirectory: tempFolder(), signal };
    await expect(copyFrom(entry, { ...options, from: '/etc' })).rejects.toThrow('it has no tar.');
    const from = tempFile('big', Buffer.alloc(16_000_000));
    await expect(copyTo(entry, { ...options, from })).rejects.toThrow('it has no tar.');
  });

  test('files are listed, read and written', async (context) => {
    await sh('mkdir /app; echo one > "/app/$1"; chmod 640 "/app/$1"', '-a\\n b');
    const entry = await enter(context);
    expect(await listRemoteFiles(entry, '/app', signal)).toEqual([
      { name: '-a\\n b', kind: 'file', isLink: false },
    ]);
    await writeRemoteFile(entry, '/app/-a\\n b', Buffer.from('two'), signal);
    expect(await sh('stat -c %a /app/*; cat /app/*')).toBe('640\ntwo');
    expect(String(await readRemoteFile(entry, '/app/-a\\n b', signal))).toBe('two');
  });

  test('the terminal is bash', async (context) => {
    const entry = await enter(context);
    const shell = await startShell(entry, await findShell(entry, signal), signal);
    const screen = screenOf(shell);
    shell.stdin.write('echo "shell:${BASH_VERSION:+bash}"; exit 3\r');
    await eventually(() => expect(screen()).toContain('shell:bash'));
    expect(await shell.exitCode).toBe(3);
  });
});
