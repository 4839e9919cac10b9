import { cpSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { canUndo, describeOutcome, Journal } from '../../src/ops';
import { tempFolder } from '../support/files';

/** Written by the first release. Never change these files: users have journals like them. */
function openFixture(maxDays = Infinity) {
  const folder = tempFolder();
  cpSync(join(import.meta.dirname, '../fixtures/journal-1'), folder, { recursive: true });
  return {
    folder,
    journal: new Journal(folder, () => ({ enabled: true, maxDays, maxMegabytes: 100 })),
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
    ['label', 'unknown', false],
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

test('changes older than the limit are deleted', async () => {
  const { folder, journal } = openFixture(1);
  await journal.clear();
  const file = (hours) => `${Date.now() - hours * 3_600_000}-${crypto.randomUUID()}.jsonl`;
  const [kept, dropped] = [file(23), file(25)];
  for (const name of [kept, dropped]) writeFileSync(join(folder, name), '');
  await journal.entries();
  expect(readdirSync(folder)).toEqual([kept]);
});
