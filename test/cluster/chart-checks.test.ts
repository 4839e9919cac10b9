// What a chart renders, checked and put on its templates' lines, with each helm.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Clusters, Lookups, planUpgrade, renderChart, validateChart } from '../../src/ops';
import { adminKubeconfig, kubectl, tempFolder, useNamespace, writeFiles } from '../support';
import { BUDGET_VERSION, budgetIn, CHART_IDIOMS, chartPrinting } from '../support/chart-idioms';
import { connect } from '../support/connect';
import { helms } from '../support/helm';
import { SHOP_CHART, shopChartWith, type ChartFileName } from '../support/shop-chart';

const { name: namespace } = useNamespace();
const { signal } = new AbortController();
const [CONFIG, WEB, HELPERS] = [
  'templates/config.yaml',
  'templates/web.yaml',
  'templates/_helpers.tpl',
] as const;
const open = () => new Clusters(connect({ kubeconfig: adminKubeconfig() })).open('default');

describe.each(helms)('helm $version', ({ program, run }) => {
  const helm = { program, trusted: true };
  const inputs = { release: 'shop', namespace, valueFiles: [], unsaved: new Map() };

  /** Each with the text of its line. */
  async function marks(folder: string, more = {}) {
    const found = await validateChart(folder, { helm, ...inputs, ...more }, undefined, signal);
    return found.map(({ severity, file = '', line, message }) => {
      const text = readFileSync(file, 'utf8').split('\n')[line - 1].trim();
      return `${severity} ${relative(folder, file)} | ${text} | ${message}`;
    });
  }

  async function packed(files) {
    const folder = tempFolder(files);
    for (const name of ['lib', 'cache']) {
      await run(namespace, 'package', join(folder, 'charts', name), '-d', join(folder, 'charts'));
      rmSync(join(folder, 'charts', name), { recursive: true });
    }
    return folder;
  }

  test("helm create's chart gets no mark, also with everything turned on", async () => {
    const folder = join(tempFolder(), 'made');
    await run(namespace, 'create', folder);
    const lookups = new Lookups(await open(), signal, Infinity);
    expect(await marks(folder)).toEqual([]);
    writeFiles(folder, { 'on.yaml': 'ingress: { enabled: true }\nautoscaling: { enabled: true }' });
    expect(await marks(folder, { lookups, valueFiles: [join(folder, 'on.yaml')] })).toEqual([]);
  });

  test('nor does one with tpl, range, index, a library and global, packed or not', async () => {
    const lookups = new Lookups(await open(), signal, Infinity);
    expect(await marks(tempFolder(SHOP_CHART), { lookups })).toEqual([]);
    expect(await marks(await packed(SHOP_CHART))).toEqual([]);
  });

  test.each(Object.entries(CHART_IDIOMS))('nor does one with %s', async (_, files) => {
    expect(await marks(tempFolder(files))).toEqual([]);
  });

  test("an API version is chosen as in an install, and a packed library's choice is no error", async () => {
    const folder = tempFolder(CHART_IDIOMS['an API version that only old clusters have']);
    const wanted = 'apiVersion: policy/v1\n';
    expect(await run(namespace, 'install', 'a', folder, '--dry-run=server')).toContain(wanted);
    expect((await renderChart(helm, { ...inputs, folder }, signal)).text).toContain(wanted);
    const library = {
      ...SHOP_CHART,
      'charts/lib/templates/_api.tpl': `{{ define "lib.api" }}${BUDGET_VERSION}{{ end }}`,
      'templates/budget.yaml': budgetIn('{{ include "lib.api" . }}'),
    };
    expect(await marks(await packed(library))).toEqual([]);
    const old = { ...SHOP_CHART, 'templates/budget.yaml': budgetIn('policy/v1beta1') };
    expect(await marks(await packed(old))).toEqual([expect.stringContaining('was removed')]);
  });

  test('what fails only because lookup finds nothing is no error', async () => {
    const text = '{{ $found := lookup "v1" "Namespace" "" "default" }}{{ $found.metadata.name }}';
    const folder = tempFolder(chartPrinting(text));
    await run(namespace, 'install', 'found', folder, '--dry-run=server');
    expect(await marks(folder)).toEqual([expect.stringMatching(/^warning .*lookup finds nothing/)]);
  });

  test('a schema that takes too long is refused, and leaves no helm running', async (context) => {
    const again = { additionalProperties: { $ref: '#' } };
    const folder = tempFolder({
      'Chart.yaml': 'apiVersion: v2\nname: slow\nversion: 1.0.0',
      'values.yaml': `a: ${'{a: '.repeat(40)}1${'}'.repeat(40)}`,
      'values.schema.json': JSON.stringify({ allOf: [again, again] }),
    });
    const ended = new AbortController();
    context.onTestFinished(() => ended.abort());
    await expect(
      validateChart(folder, { helm, ...inputs }, undefined, ended.signal),
    ).rejects.toThrow('takes over');
    const commandOf = (pid) => readFile(`/proc/${pid}/cmdline`, 'utf8').catch(() => '');
    const running = async () =>
      (await Promise.all(readdirSync('/proc').map(commandOf))).filter((each) =>
        each.includes(folder),
      );
    await expect.poll(running).toEqual([]);
  });

  test.each<[ChartFileName, string, string, ...RegExp[]]>([
    [WEB, 'toYaml .Values.res', '.Values.res', /\| Helm: wrong type for value; expected string/],
    [
      WEB,
      'PeriodSeconds',
      'PeriodSecond',
      /^error \S+web.yaml \| terminationGracePeriodSecond: 1 \| Unknown field .*Seconds"\?$/,
    ],
    [WEB, 'containerPort: {{ $port', 'containerPrt: {{ $port', /\| containerPrt: .*Unknown field/],
    [WEB, '.Values.replicas', '.Values.replicas | quote', /\| replicas: .*must be an integer/],
    [
      'values.yaml',
      '  limits:',
      '  limts:',
      /web.yaml \| {{- toYaml .Values.resources .*"limts".*"limits"\?$/,
    ],
    [HELPERS, 'tcpSocket', 'tcpSockt', /web.yaml \| {{- include "shop.probe" .*"tcpSockt"/],
    ['charts/cache/templates/cache.yaml', ' | quote', '', /cache.yaml \| size: .*must be a string/],
    [
      WEB,
      '      containers:',
      '      containers: a: b',
      /^error \S+web.yaml \| containers: a: b \|/,
    ],
    [WEB, '    - port: {{', '    - port: a: {{', /^error \S+web.yaml \| - port: a: /],
    [
      CONFIG,
      'Level | quote',
      'Level | qoute',
      /^error \S+ \| level: .*\| Helm: function "qoute" not defined$/,
    ],
    [
      HELPERS,
      '.port',
      '.port.a.b',
      /^error \S+_helpers.tpl \| port: .*\| Helm: .port.a.b: can't evaluate/,
      /^error \S+web.yaml \| {{- include "shop.probe"/,
    ],
    [
      CONFIG,
      '.Values.global.team',
      'required "Name a team" .Values.team',
      /^warning \S+ \| team: .*\| Helm: Name a team$/,
    ],
    [WEB, '"shop.probe"', '"shop.prob"', /\| No template is named "shop.prob"/],
    [
      'values.yaml',
      'replicas: 1',
      'replicas: one',
      /^error values.yaml \| replicas: one \| .*integer/,
    ],
    ['values.yaml', 'port: 80', 'port: a: b', /^error values.yaml \| port: a: b/],
    [
      'Chart.yaml',
      'name: lib',
      'name: gone',
      /^error Chart.yaml (?!(.*dependency build){2}).*helm dependency build/,
    ],
  ])('in %s, %j as %j', async (name, from, to, ...wanted) => {
    const found = await marks(tempFolder(shopChartWith(name, from, to)));
    const ofRendering = found.filter((each) => !each.includes('No values file sets'));
    expect(ofRendering).toEqual(wanted.map((each) => expect.stringMatching(each)));
  });

  test('what helm lets pass is no error: a key twice, and a document of comments', async () => {
    const text = `# Nothing here\n---\n${SHOP_CHART[CONFIG]}  level: again\n---\n`;
    expect(await marks(tempFolder({ ...SHOP_CHART, [CONFIG]: text }))).toEqual([
      expect.stringMatching(/^warning \S+config.yaml \| level: again /),
    ]);
  });

  test('a template with Windows line ends has its findings on the same lines', async () => {
    const text = SHOP_CHART[WEB].replace('envFrom', 'envFom').replaceAll('\n', '\r\n');
    expect(await marks(tempFolder({ ...SHOP_CHART, [WEB]: text }))).toEqual([
      expect.stringMatching(/^error \S+web.yaml \| envFom: \| Unknown field .*"envFrom"\?$/),
    ]);
  });

  test.each<[ChartFileName, string, string, string]>([
    [
      WEB,
      '      containers:',
      '      runtimeClassName: Not_Valid\n      containers:',
      'runtimeClassName',
    ],
    [WEB, '    - port: {{', '    - port: 1000{{', '- port: 1000'],
    [
      'values.yaml',
      '  limits:',
      '  claims: [{ name: none }]\n  limits:',
      '{{- toYaml .Values.resources',
    ],
  ])("the server's refusal of %s with %j as %j has its line", async (name, from, to, line) => {
    const chart = tempFolder(shopChartWith(name, from, to));
    const target = { cluster: await open(), helm, name: 'shop', namespace };
    const { code, location } = await planUpgrade(target, { chart }, signal).catch((error) => error);
    expect([code, location.file]).toEqual(['Rejected', join(chart, WEB)]);
    expect(readFileSync(location.file, 'utf8').split('\n')[location.line - 1]).toContain(line);
  });

  test('an error in a packed subchart is shown where that is listed', async () => {
    const folder = await packed(shopChartWith('charts/cache/templates/cache.yaml', ' | quote', ''));
    expect(await marks(folder)).toEqual([
      expect.stringMatching(
        /^error Chart.yaml \| dependencies: \| In charts.cache-1.0.0.tgz.templates/,
      ),
    ]);
  });

  test("it renders unsaved text, with the release and the cluster's capabilities", async () => {
    const folder = tempFolder(SHOP_CHART);
    const fields = [
      '.Release.Name',
      '.Release.Namespace',
      '.Capabilities.KubeVersion.Version',
      '.Capabilities.APIVersions.Has "metrics.k8s.io/v1beta1/PodMetrics"',
    ];
    const text = `seen: ${fields.map((each) => `{{ ${each} }}`).join(' ')}`;
    const rendering = { ...inputs, folder, unsaved: new Map([[join(folder, CONFIG), text]]) };
    const { gitVersion } = JSON.parse(await kubectl('get', '--raw=/version'));
    const connected = await renderChart(helm, { ...rendering, cluster: await open() }, signal);
    expect(connected.text).toContain(`seen: shop ${namespace} ${gitVersion} true`);
    expect((await renderChart(helm, rendering, signal)).text).toMatch(/seen: .* v1\.\d\d\.0 false/);
  });
});
