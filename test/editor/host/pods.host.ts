import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { eventually, IMAGE, pod, tempFile, tempFolder, useNamespace } from '../../support';
import { beforeAll, test } from '../../support/host';

const { name: namespace, kubectl } = useNamespace();
const call = (id, args = {}) =>
  vscode.commands.executeCommand(`kubeops.${id}`, { name: 'box', namespace, ...args });

beforeAll(async () => {
  await kubectl.create(pod('box', { script: 'seq 3; exec httpd -f -p 8080 -h /tmp' }));
  await kubectl.ready('pod/box');
});

test('logs and exec return what the container gave', async () => {
  await eventually(async () => assert.equal(await call('logs', { tailLines: 2 }), '2\n3\n'));
  assert.deepEqual(await call('exec', { command: 'cat; exit 3', stdin: 'in', timeout: 0 }), {
    stdout: 'in',
    stderr: '',
    exitCode: 3,
    timedOut: false,
  });
});

test('a file that is copied in is served through a forward, and copied out again', async () => {
  const tally = { files: 1, bytes: 2 };
  assert.deepEqual(
    await call('copyTo', { from: tempFile('page', 'hi'), toDirectory: '/tmp' }),
    tally,
  );
  const { localPort } = await call('portForward', { port: 8080 });
  assert.equal(await (await fetch(`http://127.0.0.1:${localPort}/page`)).text(), 'hi');
  const stop = () => vscode.commands.executeCommand('kubeops.stopForward', { localPort });
  await stop();
  await assert.rejects(stop, { code: 'NotFound' });

  const toDirectory = tempFolder();
  assert.deepEqual(await call('copyFrom', { from: '/tmp/page', toDirectory }), tally);
  assert.equal(readFileSync(join(toDirectory, 'page'), 'utf8'), 'hi');
});

test('a dry run of debug adds nothing', async () => {
  const { action } = await call('debug', { image: IMAGE, dryRun: true });
  assert.equal(action, 'configured');
  assert.equal((await kubectl.get('pod', 'box')).spec.ephemeralContainers, undefined);
});

test('bad arguments to pod commands are refused with their cause', async () => {
  const refusals = [
    ['exec', { command: [] }, 'InvalidArgument', /"command" must be/],
    ['exec', { command: 'true', container: 'other' }, 'NotFound', /It has main/],
    ['showLogs', { name: 'none' }, 'NotFound', /does not exist/],
    ['showLogs', { labelSelector: 'a=b' }, 'InvalidArgument', /not both/],
    ['showLogs', { name: undefined, labelSelector: 'a in' }, 'Rejected', /unable to parse/],
    ['portForward', { port: 70_000 }, 'InvalidArgument', /"port" must be/],
    [
      'copyFrom',
      { from: '/tmp/..', toDirectory: tempFolder() },
      'InvalidArgument',
      /does not end in the name/,
    ],
  ];
  for (const [id, args, code, message] of refusals)
    await assert.rejects(call(id, args), { code, message });
});
