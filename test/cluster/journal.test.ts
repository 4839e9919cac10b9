import { readdirSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Clusters, describeOutcome, OpsError, planPatch } from '../../src/ops';
import { adminKubeconfig, configMap, tempFile, useNamespace } from '../support';
import { connect } from '../support/connect';
import { journalIn, journalled, signal, useCluster } from '../support/journal';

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
    await ns.kubectl.apply(
      secret(values[0], {
        annotations: { 'tool.example.com/original': JSON.stringify(secret(values[0])) },
      }),
    );
    await ops.label(secret(''), { set: { a: '1' } });
    await ops.patch(secret(''), { stringData: { key: values[1] } });
    await ops.apply(secret(values[2]), { forceConflicts: true });
    await expect(ops.patch(secret(''), { data: { key: values[3] } })).rejects.toThrow();
    await ops.delete(secret(''));
    const text = filesOf(ops)
      .map((file) => readFileSync(file, 'utf8'))
      .join('');
    expect(text).toContain('*** (changed)');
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
    const revise = async () => {
      for (const journal of [ops.journal, journalIn(ops.folder)])
        seen.push(describeOutcome((await journal.entries())[0]));
      return plan.stages[0].changes;
    };
    await ops.commit({ ...plan, stages: [{ ...plan.stages[0], revise }] });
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

  test('is shared by two windows that write at once', async () => {
    const first = verbs();
    const windows = [first, verbs({ folder: first.folder })];
    await Promise.all(
      Array.from({ length: 20 }, (_, index) =>
        windows[index % 2].apply(configMap(`window-${index}`)),
      ),
    );
    for (const { journal } of windows)
      expect((await journal.entries()).map(describeOutcome)).toEqual(Array(20).fill('created'));
    const [{ ref, changeId }] = await windows[1].apply(configMap('window-last'));
    await first.undo(changeId);
    expect(await ns.kubectl.get('configmap', ref.name)).toBeNull();
    expect((await windows[1].journal.entries()).find(({ id }) => id === changeId).undone).toBe(
      true,
    );
  });

  test('drops its oldest changes to stay within its size, and keeps no objects of one too large', async () => {
    const ops = verbs({ settings: { maxMegabytes: 1 } });
    const large = (name, digit) => configMap(name, { text: String(digit).repeat(100_000) });
    for (let digit = 0; digit < 8; digit++) await ops.apply(large('large', digit));
    expect(filesOf(ops).reduce((sum, file) => sum + statSync(file).size, 0)).toBeLessThan(2 ** 20);
    await ops.undo();
    expect((await ns.kubectl.get('configmap', 'large')).data.text[0]).toBe('6');
    await ops.apply(Array.from({ length: 8 }, (_, index) => large(`large-${index}`, 0)));
    expect((await ops.undoPlan()).warnings.join()).toContain('too large for the journal');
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
    const settle = () => Promise.reject(new OpsError('Timeout', 'Not settled.'));
    await expect(
      ops.commit({ ...plan, stages: [{ ...plan.stages[0], settle }] }),
    ).rejects.toMatchObject({ code: 'Timeout', outcomes: [{ action: 'configured' }] });
  });

  test('an undo passes the policy like any write, and never goes to another server', async ({
    onTestFinished,
  }) => {
    const ops = verbs();
    const [{ changeId }] = await ops.apply(configMap('guarded'));
    const undoWith = async (settings, approve?) => {
      const connections = connect({ kubeconfig: adminKubeconfig(), ...settings });
      onTestFinished(() => connections.dispose());
      return journalled(await new Clusters(connections).open('default'), ns.name, {
        folder: ops.folder,
        approve,
      }).undo(changeId);
    };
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
