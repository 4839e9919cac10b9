import { readdirSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { describeOutcome, planPatch } from '../../src/ops';
import {
  adminKubeconfig,
  configMap,
  eventually,
  startRelay,
  tempFile,
  useNamespace,
} from '../support';
import { journalIn, journalled, otherWindow } from '../support/journal';
import { clusterFor, signal, useCluster, warningsOf } from '../support/ops';

const ns = useNamespace('journal');
const admin = useCluster();
const verbs = (options = {}) => journalled(admin.cluster, ns.name, options);
const filesOf = ({ folder }) => readdirSync(folder).map((name) => join(folder, name));

describe.concurrent('the journal', () => {
  test('records what was done and how it went, for the user alone, and no dry run', async () => {
    const [ops, object] = [verbs(), configMap('plain', { a: '1' })];
    const [{ changeId }] = await ops.apply(object);
    await ops.commit(
      planPatch(admin.cluster, ops.refTo(object), { patch: { data: { a: '2' } } }, signal),
      { dryRun: true },
    );
    await expect(ops.patch(object, { data: { 'not valid': '' } })).rejects.toThrow();
    const [refused, applied, ...others] = await ops.journal.entries();
    expect(others).toEqual([]);
    expect(applied).toMatchObject({
      id: changeId,
      cluster: 'default',
      verb: 'apply',
      origin: 'call',
      actions: { created: 1 },
    });
    expect(await ops.journal.changesOf(applied)).toMatchObject([
      { action: 'created', before: null, after: object },
    ]);
    expect(await ops.journal.changesOf(refused)).toMatchObject([
      { action: 'failed', error: expect.stringContaining('not valid') },
    ]);
    expect([ops.folder, ...filesOf(ops)].map((path) => statSync(path).mode & 0o777)).toEqual([
      0o700, 0o600, 0o600,
    ]);
  });

  test('holds no Secret value, whichever way it came', async () => {
    const values = ['first-value', 'second-value', 'third-value', 'fourth-value'];
    const secret = (key, metadata = {}) => ({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'hidden', ...metadata },
      stringData: { key },
    });
    const ops = verbs();
    const packed = gzipSync(JSON.stringify(secret(values[0]))).toString('base64');
    await ns.kubectl.apply(
      secret(values[0], {
        annotations: {
          'tool.example.com/original': JSON.stringify(secret(values[0])),
          'tool.example.com/packed': packed,
          'tool.example.com/token': values[0],
          'tool.example.com/owner': 'payments',
        },
      }),
    );
    const outcomes = await ops.label(secret(''), { set: { a: '1' } });
    await ops.patch(secret(''), { metadata: { annotations: { 'tool.example.com/token': null } } });
    await ops.patch(secret(''), { stringData: { key: values[1] } });
    await ops.apply(secret(values[2]), { forceConflicts: true });
    await expect(ops.patch(secret(''), { data: { key: values[3] } })).rejects.toThrow();
    await ops.delete(secret(''));
    // So many are read with one list, whose items the server gives no kind.
    const many = Array.from({ length: 25 }, (_, index) => secret(values[0], { name: `s${index}` }));
    await ops.apply(many);
    await ops.delete(...many);
    const text = [
      JSON.stringify(outcomes),
      ...filesOf(ops).map((file) => readFileSync(file)),
    ].join();
    expect(text).toContain('*** (changed)');
    expect(text).toContain('tool.example.com/owner');
    expect(text).not.toContain(packed);
    for (const value of values)
      for (const form of [value, btoa(value)]) expect(text).not.toContain(form);
  });

  test('has the intent on disk before the write, and a kill at any byte spoils nothing else', async () => {
    const [ops, object] = [verbs(), configMap('killed', { a: '1' })];
    await ops.apply(object);
    const plan = await planPatch(
      admin.cluster,
      ops.refTo(object),
      { patch: { data: { a: '2' } } },
      signal,
    );
    const seen = [];
    const before = async () => {
      for (const journal of [ops.journal, journalIn(ops.folder)])
        seen.push(describeOutcome((await journal.entries())[0]));
    };
    await ops.commitBetween(plan, { before });
    expect(seen).toEqual(['in progress', 'unknown']);

    const file = filesOf(ops).at(-1);
    const intentEnd = readFileSync(file).indexOf('\n');
    for (let size = statSync(file).size - 2; size >= 0; size -= 37) {
      truncateSync(file, size);
      const journal = journalIn(ops.folder);
      const entries = await journal.entries();
      expect(entries.map(describeOutcome)).toEqual([
        ...(size >= intentEnd ? ['unknown'] : []),
        'created',
      ]);
      for (const entry of entries) await journal.changesOf(entry);
    }
  });

  test('survives two processes that write at once and are killed', async (context) => {
    const [ops, relay] = [verbs(), await startRelay(context)];
    const start = (kubeconfig, prefix) =>
      otherWindow(context, { ...ops, namespace: ns.name, kubeconfig, prefix });
    const held = start(relay.kubeconfig, 'held');
    const free = start(adminKubeconfig(), 'free');
    await eventually(() => held.made.length >= 5 && free.made.length >= 5);
    await free.kill();
    const writes = () => relay.requests({ method: 'PATCH' }).length;
    const passed = writes();
    relay.inject('silence', { method: 'PATCH' });
    await eventually(() => writes() > passed && held.made.length === passed);
    await held.kill();

    const entries = await ops.journal.entries();
    const byName = new Map(entries.map((entry) => [entry.title.split('/').at(-1), entry]));
    const created = entries.filter((entry) => describeOutcome(entry) === 'created');
    expect(created.map(({ id }) => id)).toEqual(
      expect.arrayContaining([...held.made, ...free.made]),
    );
    const interrupted = byName.get(`held-${held.made.length}`);
    expect(describeOutcome(interrupted)).toBe('unknown');
    const names = (await ns.kubectl('get', 'configmaps', '--output=name')).match(
      /(held|free)-\d+/g,
    );
    expect([...byName.keys()]).toEqual(expect.arrayContaining(names));
    await ops.undo(free.made[0]);
    expect(await ns.kubectl.get('configmap', 'free-0')).toBeNull();
  });

  test('keeps text with a line separator in it on one line', async () => {
    const [ops, object] = [verbs(), configMap('separator', { a: 'one\u2028two\u2029' })];
    await ns.kubectl.create(object);
    await ops.delete(object);
    expect(readFileSync(filesOf(ops)[0], 'utf8')).not.toMatch(/[\u2028\u2029]/);
    await ops.undo();
    expect((await ns.kubectl.get('configmap', 'separator')).data).toEqual(object.data);
  });

  test('shows one window what another has undone', async () => {
    const first = verbs();
    const second = verbs({ folder: first.folder });
    const [{ ref, changeId }] = await second.apply(configMap('shared'));
    expect(await second.journal.entries()).toMatchObject([{ undone: false }]);
    await first.undo(changeId);
    expect(await ns.kubectl.get('configmap', ref.name)).toBeNull();
    expect((await second.journal.entries()).find(({ id }) => id === changeId).undone).toBe(true);
  });

  test('drops its oldest changes to stay within its size, and keeps no objects of one too large', async () => {
    const ops = verbs({ settings: { maxMegabytes: 1 } });
    const large = (name, digit) => configMap(name, { text: String(digit).repeat(100_000) });
    for (let digit = 0; digit < 8; digit++) await ops.apply(large('large', digit));
    expect(filesOf(ops).reduce((sum, file) => sum + statSync(file).size, 0)).toBeLessThan(2 ** 20);
    await ops.undo();
    expect((await ns.kubectl.get('configmap', 'large')).data.text[0]).toBe('6');
    await ops.apply(Array.from({ length: 8 }, (_, index) => large(`large-${index}`, 0)));
    expect((await warningsOf(ops.undoPlan())).join()).toContain('too large for the journal');
  });

  test('writes nothing when it is off, and only warns when it cannot write', async () => {
    const off = verbs({ settings: { enabled: false } });
    await off.apply(configMap('off'));
    expect(() => filesOf(off)).toThrow('ENOENT');
    await expect(off.undo()).rejects.toMatchObject({
      code: 'NotFound',
      hint: expect.stringContaining('turned off'),
    });
    const [outcome] = await verbs({ folder: tempFile('not-a-folder', '') }).apply(
      configMap('unrecorded'),
    );
    expect(outcome).toMatchObject({
      action: 'created',
      warnings: [expect.stringContaining('could not record')],
    });
  });

  test('a failure after the last change still fails the commit, with its outcomes', async () => {
    const [ops, object] = [verbs(), configMap('settle')];
    await ops.apply(object);
    const plan = await planPatch(
      admin.cluster,
      ops.refTo(object),
      { patch: { data: { a: '1' } } },
      signal,
    );
    const target = { cluster: admin.cluster, namespace: ns.name, name: 'absent' };
    const failing = {
      type: 'checkRelease',
      check: { target, stamp: 'of a revision that is gone' },
    };
    await expect(ops.commit({ ...plan, stages: [...plan.stages, failing] })).rejects.toMatchObject({
      code: 'Conflict',
      outcomes: [{ action: 'configured' }],
    });
  });

  test('an undo passes the policy like any write, and never goes to another server', async (context) => {
    const ops = verbs();
    const [{ changeId }] = await ops.apply(configMap('guarded'));
    const undoWith = async (settings, approve?) =>
      journalled(await clusterFor(context, settings), ns.name, {
        folder: ops.folder,
        approve,
      }).undo(changeId);
    await expect(undoWith({ protection: 'readOnly' })).rejects.toMatchObject({ code: 'Protected' });
    await expect(undoWith({ protection: 'confirm' }, async () => false)).rejects.toMatchObject({
      code: 'Cancelled',
    });
    await expect(
      undoWith({ host: `${admin.cluster.connection.server}/other` }),
    ).rejects.toMatchObject({ code: 'InvalidArgument' });
    expect(await undoWith({ protection: 'confirm' }, async () => true)).toMatchObject([
      { action: 'deleted' },
    ]);
  });
});
