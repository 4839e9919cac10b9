import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';

const SOURCE = join(import.meta.dirname, '../../src');

function namesIn(text: string, statement: RegExp): string[] {
  const lists = [...text.matchAll(statement)].map(([, list]) => list).join();
  return lists.match(/(?<=(?:^|,)\s*(?:type )?)(?!type )\w+/g) ?? [];
}

test('the core exports, by name, only what the rest of the source uses', () => {
  const entry = readFileSync(join(SOURCE, 'ops/index.ts'), 'utf8');
  const imported = new Set(
    readdirSync(SOURCE, { recursive: true, encoding: 'utf8' })
      .filter((file) => file.endsWith('.ts'))
      .map((file) => readFileSync(join(SOURCE, file), 'utf8'))
      .flatMap((text) => namesIn(text, /\{([^{}]*)\} from '[./]*ops'/g)),
  );
  const exported = namesIn(entry, /export \{([^}]*)\}/g);
  expect(entry).not.toContain('export *');
  expect(exported).toContain('OpsError');
  expect(exported.filter((name) => !imported.has(name))).toEqual([]);
});
