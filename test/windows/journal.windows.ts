import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { configMap, eventually, useNamespace } from '../support';
import { journalIn, journalled } from '../support/journal';
import { useCluster } from '../support/ops';
import { lock, test } from '../support/windows';

const ns = useNamespace('windows');
const held = useCluster();

/** Creates one ConfigMap after another, and gives a window that has not read their files yet. */
async function afterCreating(...names: string[]) {
  const { folder, apply } = journalled(held.cluster, ns.name);
  for (const name of names) await apply(configMap(name));
  const files = readdirSync(folder).sort();
  const ids = (await journalIn(folder).entries()).map(({ id }) => id).reverse();
  const window = journalled(held.cluster, ns.name, { folder });
  return { ...window, ids, files: files.map((name) => join(folder, name)) };
}

const exists = async (name) => (await ns.kubectl.get('configmap', name)) !== null;
const IN_USE = { code: 'Blocked', message: /another program has it open/ };

test('an older file that is locked stops neither the list nor Undo', async (context) => {
  const { journal, undo, files, ids } = await afterCreating('old', 'new');
  lock(context, files[0]);
  assert.deepEqual(
    (await journal.entries()).map(({ id }) => id),
    [ids[1]],
  );
  await undo();
  assert.deepEqual([await exists('old'), await exists('new')], [true, false]);
});

test('Undo does not reach past a locked file, and says why', async (context) => {
  const { undo, files, ids } = await afterCreating('first', 'second');
  const release = lock(context, files[1]);
  await assert.rejects(undo(), IN_USE);
  await assert.rejects(undo(ids[1]), IN_USE);
  release();
  await undo();
  assert.deepEqual([await exists('first'), await exists('second')], [true, false]);
});

test('the list is told of a locked file, and fills by itself once that is free', async (context) => {
  const { journal, files } = await afterCreating('listed');
  const release = lock(context, files[0]);
  let entries = await journal.entries();
  assert.deepEqual([entries.length, journal.unreadable.length], [0, 1]);
  const following = journal.follow(async () => (entries = await journal.entries()));
  context.onTestFinished(() => following.dispose());
  release();
  await eventually(() => entries.length === 1, 20);
  assert.deepEqual(journal.unreadable, []);
});

test('clearing removes all but a locked file, and says so', async (context) => {
  const { journal, folder, files } = await afterCreating('kept', 'cleared');
  lock(context, files[0]);
  await assert.rejects(journal.clear(), IN_USE);
  assert.deepEqual(
    readdirSync(folder).map((name) => join(folder, name)),
    [files[0]],
  );
});
