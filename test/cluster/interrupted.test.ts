// What the journal and undo make of a change that did not end well.
import { readdirSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cancelled, describeOutcome, planPatch } from '../../src/ops';
import { adminKubeconfig, configMap, eventually, freshNamespace, secret } from '../support';
import { journalIn, journalled, otherWindow } from '../support/journal';
import { failureOf, relayedClusterFor, signal, useCluster } from '../support/ops';

const admin = useCluster();

async function setUp(context) {
  const { name, kubectl } = await freshNamespace(context);
  const dataByName = async () =>
    Object.fromEntries(
      (await kubectl.list('configmaps'))
        .filter(({ metadata }) => metadata.name !== 'kube-root-ca.crt')
        .map(({ metadata, data }) => [metadata.name, data]),
    );
  return { namespace: name, kubectl, dataByName, ops: journalled(admin.cluster, name) };
}

const outcomesOf = async ({ journal }) => (await journal.entries()).map(describeOutcome);

/** Leaves the latest file as a kill just after the writes would, and gives the verbs of a new window. */
function forgetOutcomes({ folder }, namespace) {
  const file = join(folder, readdirSync(folder).at(-1));
  const lines = readFileSync(file, 'utf8').split('\n');
  writeFileSync(file, lines.filter((line) => /^.{9}(intent|change)/.test(line)).join('\n'));
  return { file, ...journalled(admin.cluster, namespace, { folder }) };
}

describe.concurrent('after a kill', () => {
  test('the outcomes so far are listed, and undo takes back all that was written', async (context) => {
    const { namespace, dataByName } = await setUp(context);
    const { relay, cluster } = await relayedClusterFor(context);
    const ops = journalled(cluster, namespace);
    relay.inject({ delaySeconds: 0 }, { method: 'PATCH', times: 20 });
    relay.inject('silence', { method: 'PATCH' });
    const window = otherWindow(context, { ...ops, namespace, ...relay, prefix: 'a', batch: 50 });
    await eventually(async () => expect(await outcomesOf(ops)).toEqual(['20 created, 30 unknown']));
    await window.kill();
    await relay.heal();
    expect(Object.keys(await dataByName())).toHaveLength(20);

    expect(await ops.undo()).toHaveLength(20);
    expect(await dataByName()).toEqual({});
    expect(await outcomesOf(ops)).toEqual(['20 deleted', 'undone']);
  });

  test('undo infers what was made, and keeps what others have done since', async (context) => {
    const { namespace, kubectl, dataByName, ops } = await setUp(context);
    const names = ['changed', 'shared', 'overwritten'];
    await ops.apply(names.map((name) => configMap(name, { a: '1', dropped: '1' })));
    await ops.apply([...names, 'created', 'gone'].map((name) => configMap(name, { a: '2' })));
    const restarted = forgetOutcomes(ops, namespace);
    await kubectl('patch', 'cm/shared', '-p', '{"data":{"theirs":"1"}}');
    await kubectl('delete', 'cm/overwritten', 'cm/gone');
    await kubectl.create(configMap('overwritten', { a: 'theirs' }));

    await restarted.undo();
    expect(await dataByName()).toEqual({
      changed: { a: '1', dropped: '1' },
      shared: { a: '1', dropped: '1', theirs: '1' },
      overwritten: { a: 'theirs' },
    });
    expect((await outcomesOf(restarted))[1]).toBe('undone');
  });

  test('undo brings back what was deleted, also if it is killed in turn', async (context) => {
    const { namespace, kubectl, dataByName, ops } = await setUp(context);
    const objects = ['one', 'two'].map((name) => configMap(name, { a: '1' }));
    await kubectl.create(objects);
    await ops.delete(...objects);
    await forgetOutcomes(ops, namespace).undo();
    await kubectl('delete', 'cm/two');
    await forgetOutcomes(ops, namespace).undo();
    expect(await dataByName()).toEqual({ one: { a: '1' }, two: { a: '1' } });
  });

  test('undo does not delete what someone has added to, or a later change created', async (context) => {
    const { namespace, kubectl, dataByName, ops } = await setUp(context);
    const [{ changeId }] = await ops.apply(
      ['mine', 'later'].map((name) => configMap(name, { a: '1' })),
    );
    const restarted = forgetOutcomes(ops, namespace);
    await kubectl('delete', 'cm/later');
    await restarted.apply(configMap('later', { a: '1' }));
    await kubectl('patch', 'cm/mine', '-p', '{"data":{"theirs":"1"}}');
    await expect(restarted.undo(changeId)).rejects.toThrow('data.theirs (by kubectl-patch)');
    await kubectl('patch', 'cm/mine', '-p', '{"data":{"theirs":null}}');
    await restarted.undo(changeId);
    expect(await dataByName()).toEqual({ later: { a: '1' } });
  });

  test("what was written long after is not taken for the change's own", async (context) => {
    const { namespace, dataByName, ops } = await setUp(context);
    await ops.apply(configMap('late', { a: '1' }));
    const restarted = forgetOutcomes(ops, namespace);
    const anHourAgo = new Date(Date.now() - 3_600_000);
    utimesSync(restarted.file, anHourAgo, anHourAgo);
    await expect(restarted.undo()).rejects.toThrow('not known whether it was made');
    expect(await dataByName()).toEqual({ late: { a: '1' } });
  });
});

describe.concurrent('undo', () => {
  test('takes back a change whose answer was lost', async (context) => {
    const { namespace, kubectl, dataByName } = await setUp(context);
    const { relay, cluster } = await relayedClusterFor(context);
    const [ops, object] = [journalled(cluster, namespace), configMap('lost', { a: '1' })];
    await kubectl.create(object);
    relay.inject('drop-answer', { method: 'PATCH', times: 1 });
    await expect(ops.patch(object, { data: { a: '2' } })).rejects.toMatchObject({
      outcomes: [{ action: 'unknown' }],
    });
    expect(await dataByName()).toEqual({ lost: { a: '2' } });
    expect((await ops.undoPlan()).notices).toMatchObject([{ code: 'OutcomeInferred' }]);
    await ops.undo();
    expect(await dataByName()).toEqual({ lost: { a: '1' } });
  });

  test('does not read "undone" if it leaves something behind', async (context) => {
    const { kubectl, ops } = await setUp(context);
    const objects = [configMap('back'), secret('lost', { key: 'value' })];
    await kubectl.create(objects);
    const [{ changeId }] = await ops.delete(...objects);
    await ops.undo();
    expect(await ops.journal.entries()).toMatchObject([{}, { undone: false }]);
    expect(await outcomesOf(ops)).toEqual(['created', 'partly undone']);
    await expect(ops.undo(changeId)).rejects.toThrow(
      'already undone, except for the parts that cannot be undone',
    );
  });

  test('refuses a change that is still being made', async (context) => {
    const { kubectl, ops } = await setUp(context);
    const object = configMap('busy');
    await kubectl.create(object);
    const patch = { data: { a: '1' } };
    const plan = await planPatch(admin.cluster, ops.refTo(object), { patch }, signal);
    let refusal;
    const after = async () => void (refusal = await failureOf(ops.undo()));
    await ops.commitBetween(plan, { after });
    expect(refusal.message).toContain('still in progress');
  });
});

describe.concurrent('undo without an id refuses if the latest change was not recorded', () => {
  const refusal = { code: 'Blocked', message: expect.stringContaining('not have been recorded') };

  test('as another window could not write to the disk', async (context) => {
    const { namespace, dataByName, ops } = await setUp(context);
    const [{ changeId }] = await ops.apply(configMap('recorded'));
    const kubeconfig = adminKubeconfig();
    const window = otherWindow(context, {
      ...ops,
      namespace,
      kubeconfig,
      prefix: 'a',
      isDiskFull: true,
    });
    await eventually(() => window.made.length > 0);
    await window.kill();
    await expect(ops.undo()).rejects.toMatchObject(refusal);
    expect(await dataByName()).toHaveProperty('recorded');
    await ops.undo(changeId);
    expect(await dataByName()).not.toHaveProperty('recorded');
  });

  test('as not even a file could be made', async (context) => {
    const { ops } = await setUp(context);
    await ops.apply(configMap('recorded'));
    renameSync(ops.folder, `${ops.folder}.away`);
    writeFileSync(ops.folder, '');
    await ops.apply(configMap('unrecorded'));
    rmSync(ops.folder);
    renameSync(`${ops.folder}.away`, ops.folder);
    await expect(ops.undo()).rejects.toMatchObject(refusal);
    await ops.apply(configMap('latest'));
    expect(await ops.undo()).toMatchObject([{ ref: { name: 'latest' } }]);
    await expect(ops.undo()).rejects.toMatchObject(refusal);
  });

  test('as the journal was off', async (context) => {
    const { namespace } = await setUp(context);
    const settings = { enabled: true };
    const ops = journalled(admin.cluster, namespace, { settings });
    await ops.apply(configMap('recorded'));
    settings.enabled = false;
    await ops.apply(configMap('unrecorded'));
    settings.enabled = true;
    await expect(ops.undo()).rejects.toMatchObject(refusal);
  });
});

test('a cancelled batch says how many changes were made, are unknown and were not sent', async (context) => {
  const { namespace } = await setUp(context);
  const { relay, cluster } = await relayedClusterFor(context);
  relay.inject({ delaySeconds: 0 }, { method: 'PATCH', times: 8 });
  relay.inject('silence', { method: 'PATCH' });
  const [ops, stop] = [journalled(cluster, namespace), new AbortController()];
  const objects = Array.from({ length: 150 }, (_, index) => configMap(`c${index}`));
  const failing = failureOf(ops.apply(objects, {}, { signal: stop.signal }));
  await eventually(async () => {
    expect(await journalIn(ops.folder).entries()).toMatchObject([{ actions: { created: 8 } }]);
    expect(relay.requests({ method: 'PATCH' }).length).toBeGreaterThan(9);
  });
  stop.abort(cancelled());
  const { code, message, outcomes } = await failing;
  const unknown = outcomes.filter(({ action }) => action === 'unknown').length;
  expect(code).toBe('Cancelled');
  expect(message).toContain(
    `${unknown} of 150 changes ended with an unknown outcome, ${142 - unknown} were not sent, 8 were made.`,
  );
});
