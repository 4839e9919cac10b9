import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { linksIn, validateInput, type ManifestInput } from '../../src/ops';
import { tempFolder } from '../support';
import { lineOf, SHOP, shopWith } from '../support/shop';

const validate = (input: ManifestInput) => validateInput(input, {}, new AbortController().signal);

async function inFolder(files: Record<string, string>, path = '', input: ManifestInput = {}) {
  const folder = tempFolder(files);
  const findings = await validate({ ...input, paths: [join(folder, path)] });
  return findings.map(
    ({ severity, file = '', line, message }) =>
      `${relative(folder, file)}:${line} ${severity} ${message}`,
  );
}

const TWO = shopWith('replicas: 0', 'replicas: two');
const NOT_AN_INTEGER = `${lineOf(TWO, 'replicas')} error replicas must be an integer.`;

test('a broken document hides no finding of the others, and they come in order', async () => {
  const text = `${TWO}---\napiVersion: v1\nknd: Secret\n---\na: [\n`;
  expect(await validate({ texts: [{ text }] })).toMatchObject([
    { severity: 'error', line: lineOf(text, 'replicas') },
    { severity: 'error', line: lineOf(text, 'knd'), message: expect.stringContaining('"kind"') },
    { severity: 'error', line: expect.toSatisfy((line) => line >= lineOf(text, 'a: [')) },
  ]);
});

test('a file with a byte order mark and CRLF has the same lines', async () => {
  expect(await inFolder({ 'a.yaml': `\uFEFF${TWO.replaceAll('\n', '\r\n')}` })).toEqual([
    `a.yaml:${NOT_AN_INTEGER}`,
  ]);
});

test('in a folder, other data is passed over, and what cannot be checked is said', async () => {
  const files = {
    'a.yaml': TWO,
    'chart/Chart.yaml': 'name: chart',
    'helm.yaml': shopWith('replicas: 0', 'replicas: {{ .Values.replicas }}'),
    'jinja.yaml': shopWith('  replicas: 0', '{% if big %}\n  replicas: {{ n }}\n{% endif %}'),
    'values.yaml': 'replicas: two',
  };
  expect(await inFolder(files)).toEqual([
    `a.yaml:${NOT_AN_INTEGER}`,
    'chart:1 hint Not checked: this is a Helm chart.',
    'helm.yaml:1 hint Not checked: this is a template.',
    'jinja.yaml:1 hint Not checked: this is a template.',
  ]);
});

test('a template is checked as it renders, and has no error for lack of its variables', async () => {
  const files = { 'a.yaml.j2': shopWith('replicas: 0', 'replicas: {{ n }}') };
  expect(await inFolder(files)).toEqual([
    expect.stringMatching(/^a.yaml.j2:7 warning Not checked/),
  ]);
  const variablesFor = async () => ({ n: 'two' });
  expect(await inFolder(files, '', { variablesFor })).toEqual([`a.yaml.j2:${NOT_AN_INTEGER}`]);
});

test('a JSON patch has no finding, and a list of objects has one', async () => {
  const files = { 'a.yaml': '- {op: add, path: /data/a, value: b}', 'b.yaml': '- {kind: Pod}' };
  expect(await inFolder(files, 'a.yaml')).toEqual([]);
  expect(await inFolder(files, 'b.yaml')).toEqual([expect.stringContaining('this is a list')]);
});

test('a file that is not there is no finding, but a failure', async () => {
  await expect(inFolder({}, 'none.yaml')).rejects.toMatchObject({ code: 'NotFound' });
});

test('a link covers the name of another object', () => {
  expect(linksIn(SHOP).map(({ start, end, to }) => [SHOP.slice(start, end), to.kind])).toEqual([
    ['settings', 'ConfigMap'],
  ]);
});
