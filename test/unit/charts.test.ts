// The help in a chart that needs no helm.
import { symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  ChartChecker,
  completeInTemplate,
  completeInValues,
  definitionsInTemplate,
  explainInTemplate,
  explainInValues,
  findingsInChart,
  LanguageContext,
  usesInTemplate,
  usesInValues,
  validateChart,
  Workspace,
} from '../../src/ops';
import { tempFolder } from '../support/files';
import { SHOP_CHART, shopChartWith, type ChartFileName } from '../support/shop-chart';

const folder = tempFolder(SHOP_CHART);
const checker = new ChartChecker(folder);
const around = new LanguageContext({ workspace: new Workspace(), role: 'whole' });
const [CONFIG, WEB, HELPERS, PROD] = [
  'templates/config.yaml',
  'templates/web.yaml',
  'templates/_helpers.tpl',
  'values-prod.yaml',
] as const;

function valuesWith(name: string, text: string) {
  const unsaved = new Map([[join(folder, name), text]]);
  return checker.read({ valueFiles: [join(folder, PROD)], unsaved });
}

/** The place of the `¦` in `to`, once that stands for `from`. */
async function at(name: ChartFileName, from: string, to: string) {
  const marked = shopChartWith(name, from, to)[name];
  const values = await valuesWith(name, marked.replace('¦', ''));
  const source = values.scopes
    .flatMap(({ chart }) => [...chart.files.values()])
    .find(({ file }) => file === join(folder, name))!;
  const release = { name: 'shop', namespace: 'prod' };
  return { values, source, offset: marked.indexOf('¦'), release };
}

const on = (name: ChartFileName, marked: string) => at(name, marked.replace('¦', ''), marked);
const labels = (completion) => completion?.suggestions.map(({ label }) => label) ?? [];
const shown = ({ source, start, end }) =>
  `${relative(folder, source.file)} ${source.text.slice(start, end)}`;

async function marks(name: ChartFileName, from: string, to: string) {
  const values = await valuesWith(name, shopChartWith(name, from, to)[name]);
  return findingsInChart(values).map((each) => `${shown(each)}: ${each.message}`);
}

describe('completion in a template', () => {
  const LEVEL = '{{ .Values.logLevel | quote }}';
  test.each<[ChartFileName, string, string, string[]]>([
    [CONFIG, LEVEL, '{{ .Values.¦ }}', ['logLevel', 'sessions', 'cachePort', 'global']],
    [CONFIG, LEVEL, '{{ .Values.image.¦', ['repository', 'tag', 'digest']],
    [CONFIG, LEVEL, '{{ .Values.sessions.p¦ }}', ['policy', 'size', 'enabled']],
    [CONFIG, LEVEL, '{{ .¦ }}', ['Values', 'Release', 'Chart']],
    [CONFIG, LEVEL, '{{ $.Release.¦ }}', ['Name', 'Namespace']],
    [CONFIG, LEVEL, '{{ .Chart.¦ }}', ['AppVersion']],
    [CONFIG, LEVEL, '{{ include "¦" . }}', ['shop.name', 'lib.labels']],
    [CONFIG, LEVEL, '{{ template "sh¦', ['shop.probe']],
    [CONFIG, LEVEL, '{{ .Values.port | ¦ }}', ['quote', 'nindent']],
    [CONFIG, LEVEL, '{{ index .Values "¦" }}', ['feature-flags']],
    [CONFIG, LEVEL, '{{ with .Values.image }}{{ .¦ }}{{ end }}', ['tag']],
    [WEB, '.value |', '.¦ |', ['name', 'value']],
    [WEB, '$port.number', '$port.¦', ['number']],
    [WEB, '$port.number', '$¦', ['$name', '$port', '$key']],
    [HELPERS, '.port', '.¦', ['port']],
    [HELPERS, '.Values.nameOverride', '.Values.¦', ['logLevel']],
    ['charts/lib/templates/_lib.tpl', '.image.tag', '.image.¦', ['tag']],
    ['charts/cache/templates/cache.yaml', '.Values.size', '.Values.¦', ['policy', 'global']],
    [WEB, 'terminationGracePeriodSeconds: 1', 'term¦', ['terminationGracePeriodSeconds']],
    [WEB, '          resources:', '          ¦\n          resources:', ['livenessProbe']],
    [WEB, 'value: {{ .value | quote }}', '¦', ['valueFrom']],
    [WEB, '          envFrom:', '          imagePullPolicy: ¦\n          envFrom:', ['Always']],
    [
      CONFIG,
      'apiVersion: v1\nkind: ConfigMap',
      'apiVersion: {{ $v }}\nkind: ConfigMap\n¦',
      ['immutable'],
    ],
  ])('%s: %s as %j', async (name, from, to, wanted) => {
    const offered = labels(completeInTemplate(await at(name, from, to), around));
    expect(offered).toEqual(expect.arrayContaining(wanted));
  });

  test.each([
    'apiVersion: apps/v1\nkind: {{ .Values.workload }}',
    'apiVersion: {{ include "api" . }}\nkind: {{ .Values.workload | default "Pod" | quote }}',
    'apiVersion: apps/v1\nkind: "{{ .Values.unset | default "DaemonSet" }}"',
    'kind: DaemonSet\napiVersion: {{ include "api" . }}',
    'apiVersion: "{{ include "api" . }}"\nkind: DaemonSet',
    '{{ if $old }}\napiVersion: extensions/v1beta1\n{{ else }}\napiVersion: apps/v1\n{{ end }}\nkind: DaemonSet',
  ])('fields are offered below %j', async (head) => {
    const text = `kind: Secret\n---\n${head}\nspec:\n  ¦\n---\nkind: Service\n`;
    const unsaved = new Map([
      [join(folder, CONFIG), text.replace('¦', '')],
      [join(folder, PROD), 'workload: DaemonSet'],
    ]);
    const values = await checker.read({ valueFiles: [join(folder, PROD)], unsaved });
    const spot = { ...(await on(CONFIG, '¦data')), values, offset: text.indexOf('¦') };
    const source = values.chart.files.get(CONFIG)!;
    expect(labels(completeInTemplate({ ...spot, source }, around))).toContain('updateStrategy');
  });

  test('a key that Go cannot spell as a field is not offered as one', async () => {
    const offered = labels(completeInTemplate(await at(CONFIG, LEVEL, '{{ .Values.¦ }}'), around));
    expect(offered).not.toContain('feature-flags');
  });
});

test('a hover gives the value, the file that set it and its description', async () => {
  const explain = async (name, marked) => explainInTemplate(await on(name, marked), around);
  expect(await explain(WEB, '.Values.rep¦licas')).toMatchObject({
    title: 'replicas: 3',
    paragraphs: ['Set in values-prod.yaml, over values.yaml.', 'How many pods to run.'],
  });
  expect((await explain(WEB, '.Values.ima¦ge'))?.code).toMatch(/repository: busybox\n {2}tag:/);
  expect((await explain(CONFIG, 'log¦Level'))?.paragraphs).toContain('Allowed: debug, info');
  expect((await explain(HELPERS, '.Release.Na¦me'))?.title).toBe('.Release.Name: shop');
  expect((await explain(WEB, '.Chart.Na¦me'))?.title).toBe('.Chart.Name: shop');
  expect((await explain(WEB, 'nind¦ent'))?.title).toBe('nindent WIDTH TEXT');
  expect((await explain(WEB, '"shop.na¦me"'))?.paragraphs).toEqual(['The name of every object.']);
  expect((await explain(WEB, '  repl¦icas:'))?.title).toBe('replicas: integer');
  expect(explainInValues(await on(PROD, 'repl¦icas'))?.paragraphs).toContain(
    'How many pods to run.',
  );
});

test('a value leads to the key that counts, and a name to its define', async () => {
  const targets = async (name, marked) => definitionsInTemplate(await on(name, marked)).map(shown);
  expect(await targets(WEB, '.Values.rep¦licas')).toEqual(['values-prod.yaml replicas']);
  expect(await targets(CONFIG, 'cache¦Port')).toEqual(['charts/cache/values.yaml cachePort']);
  expect(await targets(CONFIG, '"dark-¦mode"')).toEqual(['values.yaml dark-mode']);
  expect(await targets(WEB, '"lib.im¦age"')).toEqual(['charts/lib/templates/_lib.tpl lib.image']);
  expect(await targets(WEB, '.Chart.Na¦me')).toEqual(['Chart.yaml name']);
});

test("a key's uses are found through named templates, subcharts, tpl and toYaml", async () => {
  const uses = async (marked) =>
    usesInValues(await on('values.yaml', marked))
      .map(shown)
      .sort();
  expect(await uses('t¦ag')).toEqual(['charts/lib/templates/_lib.tpl tag']);
  expect(await uses('reg¦istry')).toEqual([
    'charts/cache/templates/cache.yaml registry',
    'charts/lib/templates/_lib.tpl registry',
  ]);
  expect(await uses('si¦ze')).toEqual(['charts/cache/templates/cache.yaml size']);
  expect(await uses('mot¦to')).toEqual(['files/motto.txt motto']);
  expect(await uses('  lim¦its: *')).toEqual(['templates/web.yaml toYaml .Values.resources']);
  expect(usesInTemplate(await on(HELPERS, '"shop.na¦me"'))).toHaveLength(3);
});

test.each<[ChartFileName, string, string, string[], string[]]>([
  [PROD, 'global:', '¦\nglobal:', ['logLevel', 'sessions', 'nameOverride'], ['replicas', 'global']],
  [PROD, 'global:', 'sessions:\n  ¦\nglobal:', ['policy', 'size'], ['logLevel']],
  [PROD, 'global:', 'env:\n  - ¦\nglobal:', ['name', 'value'], []],
  [PROD, 'global:', 'logLevel: ¦\nglobal:', ['debug', 'info'], []],
  [PROD, SHOP_CHART[PROD], '¦', ['replicas'], []],
  ['values.yaml', '  size: 2', '  size: 2\n  po¦', ['policy'], ['size']],
  ['values.yaml', '  tag: "1"', '  tag: "1"\n  ¦', ['digest'], ['tag']],
])('completion in %s: %j as %j', async (name, from, to, wanted, unwanted) => {
  const offered = labels(completeInValues(await at(name, from, to)));
  expect(offered).toEqual(expect.arrayContaining(wanted));
  expect(offered.filter((label) => unwanted.includes(label))).toEqual([]);
});

describe('marks', () => {
  const UNGUARDED = 'and no "default", "if" or "with" guards it.';
  const added = (action: string) =>
    marks(CONFIG, 'data:\n  level', `data:\n  a: ${action}\n  level`);

  test('a correct chart has none', async () => {
    expect(await added('b')).toEqual([]);
  });

  test('a misspelt value is marked where it is spelt, and its key as unread', async () => {
    expect(await marks(CONFIG, 'logLevel', 'logLevl')).toEqual([
      `${CONFIG} logLevl: No values file sets logLevl, ${UNGUARDED} Did you mean "logLevel"?`,
      'values.yaml logLevel: No template reads logLevel. Did you mean "logLevl"?',
    ]);
  });

  test.each([
    '{{ .Values.image.nope }}',
    '{{ with .Values.image }}{{ .nope | quote }}{{ end }}',
    '{{ range .Values.env }}{{ .nope }}{{ end }}',
    '{{ $x := .Values.nope }}{{ $x }}',
    '{{ $x := .Values.nope | quote }}{{ $x }}',
    '{{ if eq .Values.logLevel "info" }}{{ $.Values.nope.deep }}{{ end }}',
    '{{ if not .Values.ingress.enabled }}{{ printf "%s" .Values.nope }}{{ end }}',
    '{{ include "shop.probe" (dict "port" .Values.nope) }}',
  ])('%s is unguarded', async (action) => {
    expect(await added(action)).toEqual([
      expect.stringMatching(/^templates.config.yaml nope: No val/),
    ]);
  });

  test.each([
    '{{ .Values.nope | quote | default "a" }}',
    '{{ default (print .Values.nope) .Values.port }}',
    '{{ required "Set it" .Values.nope }}',
    '{{ with .Values.nope }}{{ .deep }}{{ end }}',
    '{{ if .Values.port }}a{{ else }}{{ .Values.nope }}{{ end }}',
    '{{ range .Values.nope }}{{ .deep }}{{ end }}',
    '{{ $x := .Values.nope }}{{ if $x }}{{ $x }}{{ end }}',
    '{{ $x := .Values.nope | default dict }}{{ $x.deep }}',
    '{{ $_ := set .Values.image "nope" 1 }}{{ .Values.image.nope }}',
    '{{ .Values.image.digest }}',
    '{{/* .Values.nope }} {{ .Values.nope */}}',
    '{{ "{{ .Values.nope }}" }}',
  ])('%s is not', async (action) => {
    expect(await added(action)).toEqual([]);
  });

  test('.Values where the dot is something else is told to start with $', async () => {
    const text = shopChartWith(WEB, '.value |', '.Values.town |')[WEB];
    const [{ message, fix }] = findingsInChart(await valuesWith(WEB, text));
    expect(message).toBe('Here the dot is env[], which has no Values. Did you mean "$.Values"?');
    expect(text.slice(0, fix!.start) + fix!.text + text.slice(fix!.end)).toContain(
      '{{ $.Values.town |',
    );
  });

  test('a block that has no end yet does not make the rest look wrong', async () => {
    expect(await added('{{ with .Values.image }}')).toEqual([]);
  });

  test('a key is not called missing while a subchart that may set it is absent', async () => {
    const files = Object.entries(SHOP_CHART).filter(([name]) => !name.startsWith('charts/'));
    const schema = JSON.stringify({ properties: { sessions: { required: ['policy'] } } });
    const chart = tempFolder({ ...Object.fromEntries(files), 'values.schema.json': schema });
    const values = await new ChartChecker(chart).read({ valueFiles: [], unsaved: new Map() });
    expect(findingsInChart(values)).toEqual([]);
  });

  test('a name that no define has is marked', async () => {
    expect(await added('{{ include "shop.nmae" . }}')).toEqual([
      `${CONFIG} shop.nmae: No template is named "shop.nmae". Did you mean "shop.name"?`,
    ]);
  });

  test.each([
    ['replica: 3', 'replica: No template reads replica. Did you mean "replicas"?'],
    ['sessions: { polcy: a }', 'polcy: No template reads sessions.polcy. Did you mean "policy"?'],
    ['env: [{ name: a, value: b, kind: c }]', 'kind: No template reads env[].kind.'],
    ['replicas: many', 'replicas: replicas must be of type integer, by values.schema.json.'],
    ['replicas: -1', 'replicas: replicas does not fit values.schema.json. -1 is less than 0.'],
    ['logLevel: loud', 'logLevel: logLevel must be one of debug, info, by values.schema.json.'],
    ['image: { tags: a }', 'tags: values.schema.json does not allow "tags". Did you mean "tag"?'],
    ['image: { repository: null }', 'image: values.schema.json requires "repository".'],
  ])('values of %s', async (line, mark) => {
    expect(await marks(PROD, 'replicas: 3', line)).toEqual([`${PROD} ${mark}`]);
  });

  test('values that are not YAML get that one mark', async () => {
    expect(await marks('values.yaml', 'port: 80', 'port: a: b')).toEqual([
      expect.stringMatching(/^values.yaml /),
    ]);
  });

  test('no key is called unread while a subchart that may read it is absent', async () => {
    const files = Object.entries(SHOP_CHART).filter(([name]) => !name.startsWith('charts/'));
    const values = await new ChartChecker(tempFolder(Object.fromEntries(files))).read({
      valueFiles: [],
      unsaved: new Map(),
    });
    expect(findingsInChart(values)).toEqual([]);
  });
});

test.each([
  [{ program: 'helm', trusted: false }, 'trusted workspace'],
  [{ program: join(folder, 'no-helm'), trusted: true }, 'needs helm'],
])('with %j the rest is checked, and a hint says what is not', async (helm, why) => {
  const chart = tempFolder(
    shopChartWith(WEB, '.Values.replicas }}', '.Values.replicas }}{{ .Values.nope }}'),
  );
  symlinkSync(chart, join(chart, 'files', 'circle'));
  const check = { helm, release: 'a', namespace: 'b', valueFiles: [], unsaved: new Map() };
  expect(await validateChart(chart, check, undefined, new AbortController().signal)).toMatchObject([
    { severity: 'hint', message: expect.stringContaining(why) },
    { severity: 'warning', file: join(chart, WEB), line: 7 },
  ]);
});

test('a template that is cut anywhere breaks nothing', async () => {
  const text = SHOP_CHART[WEB] + SHOP_CHART[HELPERS];
  const offsets = fc.nat(text.length);
  const cut = fc.asyncProperty(offsets, fc.nat(40), async (offset, length) => {
    const spot = await at(
      WEB,
      SHOP_CHART[WEB],
      `${text.slice(0, offset)}¦${text.slice(offset + length)}`,
    );
    const { start = offset, end = offset } = completeInTemplate(spot, around) ?? {};
    expect(start).toBeLessThanOrEqual(offset);
    expect(end).toBeGreaterThanOrEqual(offset);
    explainInTemplate(spot, around);
    findingsInChart(spot.values);
  });
  await fc.assert(cut, { seed: 34, numRuns: 40 });
});
