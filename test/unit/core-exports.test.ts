import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';

const SOURCE = join(import.meta.dirname, '../../src');

const files = readdirSync(SOURCE, { recursive: true, encoding: 'utf8' }).filter((file) =>
  file.endsWith('.ts'),
);
const textOf = (file: string) => readFileSync(join(SOURCE, file), 'utf8');

function namesIn(text: string, statement: RegExp): string[] {
  const lists = [...text.matchAll(statement)].map(([, list]) => list).join();
  return lists.match(/(?<=(?:^|,)\s*(?:type )?)(?!type )\w+/g) ?? [];
}

test('the core exports, by name, only what the rest of the source uses', () => {
  const entry = textOf('ops/index.ts');
  const imported = new Set(
    files.map(textOf).flatMap((text) => namesIn(text, /\{([^{}]*)\} from '[./]*ops'/g)),
  );
  const exported = namesIn(entry, /export \{([^}]*)\}/g);
  expect(entry).not.toContain('export *');
  expect(exported).toContain('OpsError');
  expect(exported.filter((name) => !imported.has(name))).toEqual([]);
});

test('an exported name has one meaning', () => {
  const names = files
    // These answer for a chart what their namesakes answer for a manifest.
    .filter((file) => file !== join('editor', 'charts', 'providers.ts'))
    .flatMap(
      (file) =>
        textOf(file).match(/(?<=^export (async )?(function|const|class|interface|type) )\w+/gm) ??
        [],
    )
    .sort();
  expect(names).toContain('OpsError');
  expect(names.filter((name, index) => name === names[index - 1])).toEqual([]);
});
