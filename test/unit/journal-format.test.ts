import { cpSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { canUndo, describeOutcome, Journal } from '../../src/ops';
import { tempFolder } from '../support/files';

/** Written by releases. Never change these files: users have journals like them. */
function openFixture(name = 'journal-1') {
  const folder = tempFolder();
  cpSync(join(import.meta.dirname, '../fixtures', name), folder, { recursive: true });
  return {
    folder,
    journal: new Journal(folder, () => ({ enabled: true, maxDays: Infinity, maxMegabytes: 100 })),
  };
}

test('a journal of format 1 opens', async () => {
  const { journal } = openFixture();
  const entries = (await journal.entries()).reverse();
  expect(entries.map((entry) => [entry.verb, describeOutcome(entry), canUndo(entry)])).toEqual([
    ['apply', '2 created', true],
    ['patch', 'configured', true],
    ['patch', 'failed', false],
    ['delete', 'undone', false],
    ['undo', 'created', true],
    ['label', 'unknown', true],
  ]);
  const [applied, patched, , deleted, restored, killed] = await Promise.all(
    entries.map((entry) => journal.changesOf(entry)),
  );
  expect(applied.find(({ ref }) => ref.kind === 'Secret')).toMatchObject({
    before: null,
    after: { data: { token: '***' } },
  });
  expect(patched).toMatchObject([
    { action: 'configured', before: { data: { mode: 'slow' } }, after: { data: { mode: 'fast' } } },
  ]);
  expect(restored[0].formerUid).toBe(deleted[0].before.metadata.uid);
  expect(killed).toMatchObject([
    { action: 'unknown', ref: { kind: 'ConfigMap', name: 'settings' } },
  ]);
});

test("a later format's file is passed over, and clearing leaves what is not the journal's", async () => {
  const { folder, journal } = openFixture();
  writeFileSync(
    join(folder, `${Date.now()}-${crypto.randomUUID()}.jsonl`),
    '{"line":"intent","format":2}\n',
  );
  writeFileSync(join(folder, 'notes.txt'), '');
  expect(await journal.entries()).toHaveLength(6);
  await journal.clear();
  expect(readdirSync(folder)).toEqual(['notes.txt']);
});

const fileOfAge = (hours) =>
  `${Date.now() - Math.round(hours * 3_600_000)}-${crypto.randomUUID()}.jsonl`;

/** Of files that are given from the newest on: those that are left once the journal has been read. */
async function keptOf(names, { content = '', ...limits }) {
  const folder = tempFolder(Object.fromEntries(names.map((name) => [name, content])));
  const settings = { enabled: true, maxDays: 30, maxMegabytes: 100, ...limits };
  await new Journal(folder, () => settings).entries();
  return readdirSync(folder).sort().reverse();
}

test('changes older than the limit are deleted', async () => {
  const names = [23, 25].map(fileOfAge);
  expect(await keptOf(names, { maxDays: 1 })).toEqual([names[0]]);
});

test('beyond 2,000 changes the oldest are deleted', async () => {
  const names = Array.from({ length: 2003 }, (_, index) => fileOfAge(index / 10));
  expect(await keptOf(names, {})).toEqual(names.slice(0, 2000));
});

test.for([
  [400_000, 2],
  [1_200_000, 1],
])('of files of %i bytes, a megabyte keeps the newest %i', async ([bytes, kept]) => {
  const names = [1, 2, 3].map(fileOfAge);
  expect(await keptOf(names, { maxMegabytes: 1, content: 'x'.repeat(bytes) })).toEqual(
    names.slice(0, kept),
  );
});

test('a change that another window has cleared is not found', async () => {
  const { journal } = openFixture();
  const [entry] = await journal.entries();
  await journal.clear();
  await expect(journal.changesOf(entry)).rejects.toMatchObject({ code: 'NotFound' });
});

test('a journal with a killed change and a partial undo opens', async () => {
  const { journal } = openFixture('journal-1-killed');
  const entries = (await journal.entries()).reverse();
  expect(entries.map((entry) => [entry.verb, describeOutcome(entry), canUndo(entry)])).toEqual([
    ['delete', 'partly undone', false],
    ['undo', 'created', true],
    ['apply', '1 created, 2 unknown', true],
  ]);
  const actions = (await journal.changesOf(entries[2])).map(({ action }) => action);
  expect(actions.sort()).toEqual(['created', 'unknown', 'unknown']);
});

test('a journal with brief titles opens, and an older one has none', async () => {
  const { journal } = openFixture('journal-1-brief');
  const [entry] = await journal.entries();
  expect(entry).toMatchObject({
    title: expect.stringMatching(/^Patch ConfigMap shop-\w+\/settings$/),
    briefTitle: 'Patch settings',
  });
  expect([describeOutcome(entry), canUndo(entry)]).toEqual(['configured', true]);
  expect(await journal.changesOf(entry)).toMatchObject([
    { before: { data: { mode: 'slow' } }, after: { data: { mode: 'fast' } } },
  ]);
  for (const older of await openFixture().journal.entries())
    expect(older.briefTitle).toBeUndefined();
});
