// Charts and kustomizations of a few kilobytes that stand for gigabytes or for hours.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { describe, expect, test } from 'vitest';
import { capped } from '../support/capped';
import { tempFolder } from '../support/files';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const LAUGHS = `[&a0 [x], ${times(9, (n) => `&a${n + 1} [${times(9, () => `*a${n}`)}]`)}]`;
const METADATA = 'apiVersion: v2\nname: a\nversion: 1.0.0\n';

describe('a chart', () => {
  const chartWith = (files) =>
    tempFolder({
      'Chart.yaml': METADATA,
      'values.yaml': 'a: b',
      'templates/a.yaml': 'a: {{ .Values.a }}',
      ...files,
    });
  /** The findings' messages, or the refusal. */
  const check = (folder) =>
    capped(async ({ ChartChecker, findingsInChart }, folder) => {
      const values = await new ChartChecker(folder).read({ valueFiles: [], unsaved: new Map() });
      return findingsInChart(values)
        .map(({ message }) => message)
        .join();
    }, folder);
  const aliases = `${METADATA}dependencies: [${times(9, (n) => `{name: a, alias: a${n}}`)}]`;

  test.for([
    ['aliases in its values', { 'values.yaml': `a: ${LAUGHS}` }, 'Aliases expand to more than'],
    [
      'nine aliases for the subchart of each level',
      Object.fromEntries(times(8, (n) => [`${'charts/a/'.repeat(n)}Chart.yaml`, aliases])),
      'over 1000 dependencies',
    ],
    [
      'imports of what it has imported',
      {
        'Chart.yaml': `${METADATA}dependencies: [{name: a, import-values: [${times(40, () => '{child: ., parent: a}')}]}]`,
        'charts/a/Chart.yaml': METADATA,
        'charts/a/values.yaml': 'b: c',
      },
      'over 5000 times',
    ],
    [
      'a pattern that backtracks',
      {
        'values.yaml': `a: ${'a'.repeat(50)}!`,
        'values.schema.json': '{"properties": {"a": {"pattern": "^(a+)+$"}}}',
      },
      'values.schema.json takes over',
    ],
    [
      'a schema that checks each level twice',
      {
        'values.yaml': `a: ${'{a: '.repeat(40)}1${'}'.repeat(40)}`,
        'values.schema.json': `{"allOf": [${times(2, () => '{"additionalProperties": {"$ref": "#"}}')}]}`,
      },
      'values.schema.json takes over',
    ],
  ])('with %s is refused', async ([, files, reason]) => {
    expect(await check(chartWith(files))).toContain(reason);
  });

  test('with a dict that holds another many times over is checked', async () => {
    const level = `{{ $a = dict ${times(120, (n) => `"${n}" $a`).join(' ')} }}`;
    const template = `{{ $a := .Values.a }}${level.repeat(5)}{{ include "b" $a }}{{ include "c" . }}`;
    const files = {
      'templates/a.yaml': template,
      'templates/_b': '{{ define "b" }}{{ . }}{{ end }}',
    };
    expect(await check(chartWith(files))).toBe('No template is named "c".');
  });

  test('whose archives together unpack hugely is refused', async () => {
    const archiveOf = async (files) => {
      const archive = pack();
      for (const [name, content] of files) archive.entry({ name: `a/${name}` }, content);
      archive.finalize();
      return gzipSync(await buffer(Readable.from(archive)));
    };
    const large = await archiveOf(times(10, (n) => [`file-${n}`, Buffer.alloc(4e6, 'a')]));
    const nested = await archiveOf(times(30, (n) => [`charts/${n}.tgz`, large]));
    for (const archives of [times(30, () => large), [nested]]) {
      const folder = chartWith({ 'charts/.keep': '' });
      archives.forEach((each, n) => writeFileSync(join(folder, `charts/${n}.tgz`), each));
      expect(await check(folder)).toContain('unpack to over 100 MB');
    }
  });
});

describe('a kustomization', () => {
  const check = (text) =>
    capped(
      async ({ kustomizationFindings }, source) =>
        (await kustomizationFindings(source)).map(({ message }) => message),
      { text, file: join(tempFolder(), 'kustomization.yaml') },
    );

  test('with nine levels of aliases is refused', async () => {
    expect(await check(`resources: ${LAUGHS}`)).toEqual([
      expect.stringContaining('Aliases expand to more than'),
    ]);
  });

  test('that names one missing file 120,000 times by aliases is checked', async () => {
    const generator = `&g {name: a, files: [&f none, ${times(400, () => '*f')}]}`;
    const text = `configMapGenerator: [${generator}, ${times(300, () => '*g')}]\n#${'-'.repeat(9000)}`;
    expect(await check(text)).toEqual(times(500, () => 'There is no file none.'));
  });
});
