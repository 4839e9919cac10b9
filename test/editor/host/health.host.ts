import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { deployment, eventually, useNamespace } from '../../support';
import { beforeAll, test } from '../../support/host';

const { name: namespace, kubectl } = useNamespace();
const run = async (id, name, args = {}) =>
  vscode.commands.executeCommand(`kubeops.${id}`, { kind: 'deploy', namespace, name, ...args });

beforeAll(() =>
  kubectl.create([deployment('idle', { replicas: 0 }), deployment('stuck', { unscheduled: true })]),
);

test('waitFor gives true for readiness, a condition, a value and a deletion', async () => {
  for (const args of [
    {},
    { condition: 'Available', status: true },
    { jsonpath: '{.spec.replicas}', value: 0 },
  ]) {
    assert.equal(await run('waitFor', 'idle', args), true);
  }
  assert.equal(await run('waitFor', 'absent', { deleted: true }), true);
});

test('waitFor refuses arguments that contradict each other', async () => {
  for (const args of [
    { deleted: true, condition: 'Ready' },
    { value: 'x' },
    { status: 'True' },
    { jsonpath: '.a', value: 'x', regex: 'x' },
  ]) {
    await assert.rejects(run('waitFor', 'idle', args), { code: 'InvalidArgument' });
  }
});

test('diagnose, and a write that waits in vain, give the same cause', async () => {
  const { reason } = await eventually(async () => {
    const diagnosis = await run('diagnose', 'stuck');
    assert.equal(diagnosis.health, 'progressing');
    assert.equal(diagnosis.findings[0].cause, 'Unschedulable');
    return diagnosis;
  });
  await assert.rejects(run('scale', 'stuck', { replicas: 1, wait: true, timeout: 3 }), (error) => {
    assert.equal(error.code, 'Timeout');
    assert.ok(
      error.message.endsWith(`Last seen: 0 of 1 replica available. ${reason}`),
      error.message,
    );
    assert.equal(error.result.reason, reason);
    assert.equal(error.outcomes.length, 1);
    return true;
  });
});
