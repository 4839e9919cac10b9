import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs, { readdirSync, readFileSync, statSync } from 'node:fs';
import { get } from 'node:http';
import { join, parse } from 'node:path';
import { text } from 'node:stream/consumers';
import { PortForward } from '../../src/ops';
import { copyFrom, copyTo } from '../../src/ops/stream';
import { pod, tempFolder, useNamespace } from '../support';
import { signal, useCluster } from '../support/ops';
import { entryOf, podRef, policy } from '../support/streams';
import { beforeAll, lock, test } from '../support/windows';

const ns = useNamespace('windows');
const held = useCluster();
const ref = podRef(ns.name, 'server');

const SCRIPT = `
mkdir -p /www/new /cases/A /cases/a /names
for name in a b c new/d; do printf new > /www/$name; done
cd /cases; for name in README readme A/one a/two; do printf $name > $name; done
cd /names; for name in 10:00.log NUL zoë; do printf x > $name; done
exec httpd -f -p 8080 -h /www`;

beforeAll(async () => {
  const readinessProbe = { exec: { command: ['pidof', 'httpd'] }, periodSeconds: 1 };
  await ns.kubectl.create(pod('server', { script: SCRIPT, container: { readinessProbe } }));
  await ns.kubectl.ready('pod/server');
});

const download = async (from: string, toDirectory: string) =>
  copyFrom(await entryOf(held.cluster, ref), { from, toDirectory, signal });

/** Each file's text, and null for a folder. */
function contentOf(folder: string) {
  const entries = readdirSync(folder, { recursive: true }).map((name) => {
    const path = join(folder, name);
    return [
      name.replaceAll('\\', '/'),
      statSync(path).isFile() ? readFileSync(path, 'utf8') : null,
    ];
  });
  return Object.fromEntries(entries);
}

const OLD = { 'www/a': 'old', 'www/b': 'old', 'www/c': 'old' };

test('a copy over a file that is open changes nothing, and names the file', async (context) => {
  const folder = tempFolder(OLD);
  const release = lock(context, join(folder, 'www/c'));
  const failure = await download('/www', folder).catch((error) => error);
  release();
  assert.deepEqual(contentOf(folder), { www: null, ...OLD });
  assert.match(failure.message, /^Nothing was copied: another program has .*www\\c open/);

  await download('/www', folder);
  const copied = { 'www/a': 'new', 'www/b': 'new', 'www/c': 'new', 'www/new/d': 'new' };
  assert.deepEqual(contentOf(folder), { www: null, 'www/new': null, ...copied });
});

test('of names that differ only in case, one is copied and the other is listed', async () => {
  const folder = tempFolder();
  const { files, skipped } = await download('/cases', folder);
  const copied = Object.entries(contentOf(join(folder, 'cases'))).filter(([, content]) => content);
  // Which of two comes first is up to the container. Each file holds its own name.
  for (const [name, content] of copied) assert.equal(content, name);
  assert.deepEqual([files, copied.length], [2, 2]);
  assert.deepEqual(skipped.map((line) => line.toLowerCase()).sort(), [
    'a (this disk cannot tell its name from another in the copy)',
    'readme (this disk cannot tell its name from another in the copy)',
  ]);
});

test('names that Windows does not allow are listed', async () => {
  const folder = tempFolder();
  const { skipped } = await download('/names', folder);
  assert.deepEqual(contentOf(folder), { names: null, 'names/zoë': 'x' });
  assert.equal(skipped.length, 2);
});

test("copies into a drive's root", async (context) => {
  // Windows refuses to make a root, even with `recursive`, as Node's manual says. Wine does not.
  const { mkdir } = fs.promises;
  fs.promises.mkdir = async (path, options) => {
    if (parse(path).root !== path) return mkdir(path, options);
    throw Object.assign(new Error(`EPERM: operation not permitted, mkdir '${path}'`), {
      code: 'EPERM',
    });
  };
  context.onTestFinished(() => (fs.promises.mkdir = mkdir));
  await download('/www/a', 'D:\\');
  assert.equal(readFileSync('D:\\a', 'utf8'), 'new');
});

test('copies a folder in, with names and modes that work there', async () => {
  const from = join(tempFolder({ 'site/css/zoë.css': 'a\r\nb' }), 'site');
  await copyTo(await entryOf(held.cluster, ref), { from, toDirectory: '/in', signal });
  const look = 'cd /in/site; stat -c %a css css/zoë.css; cat css/zoë.css';
  assert.equal(await ns.kubectl('exec', 'server', '--', 'sh', '-c', look), '755\n644\na\r\nb');
});

test('forwards a port, and refuses one that is taken', async (context) => {
  const open = async (localPort) =>
    PortForward.open(
      await policy.permit(held.cluster, 'portForward', ref, signal),
      8080,
      localPort,
      signal,
    );
  const forward = await open(0);
  context.onTestFinished(() => forward.dispose());
  const request = get({ host: '127.0.0.1', port: forward.localPort, path: '/a', agent: false });
  assert.equal(await text((await once(request, 'response'))[0]), 'new');
  await assert.rejects(open(forward.localPort), { message: new RegExp(`${forward.localPort}`) });
});
