import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import {
  CheckedObjects,
  findingsIn,
  scanManifests,
  computeCompletion,
  definitionsAt,
  DEPLOYMENT,
  explanationAt,
  locationAt,
  objectOutline,
  parseValue,
  searchWorkspace,
  usesAt,
  type DefinitionLocation,
} from '../../src/ops';
import { piecesIn } from '../../src/ops/language/pieces';
import { objectsIn, objectsInPiece } from '../../src/ops/language/places';
import { sketch } from '../../src/ops/language/sketch';
import { samplesOf } from '../support/every-kind';
import { atCursor, FILE, surroundingsFor } from '../support/language';
import { lineOf, SHOP, shopWith } from '../support/shop';

type Given = Parameters<typeof surroundingsFor>[1];

async function completionAt(marked: string, given?: Given) {
  const [text, offset] = atCursor(marked);
  const {
    suggestions = [],
    start = 0,
    end = 0,
  } = computeCompletion(text, offset, await surroundingsFor(text, given)) ?? {};
  return {
    labels: suggestions.map(({ label }) => label),
    /** The text once a suggestion is taken, with its tab stops. */
    taking(label: string) {
      const { snippet, alsoEdit } = suggestions.find((each) => each.label === label)!;
      const taken = text.slice(0, start) + snippet + text.slice(end);
      return alsoEdit
        ? taken.slice(0, alsoEdit.start) + alsoEdit.text + taken.slice(alsoEdit.end)
        : taken;
    },
  };
}

const POD = 'apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\nspec:\n';

describe('a sketch', () => {
  const whole = (text: string) => sketch(text, { start: 0, end: text.length });

  test.for([{}, { indentSeq: false }, { collectionStyle: 'flow' as const, lineWidth: 40 }])(
    'has the values of the full reader, in the layout %o',
    (layout) => {
      const text = stringify(samplesOf('sample', 'shop', 'example.com'), layout);
      expect(whole(text).value).toEqual(parseValue(text));
    },
  );

  test.for([
    ['with its items indented', {}, 'List'],
    ['as kubectl prints it', { indentSeq: false, sortMapEntries: true }, 'List'],
    ['of one kind', {}, 'PodList'],
  ] as const)('of a long List %s is the same item by item', ([, layout, kind]) => {
    const untyped = { metadata: { name: 'a' }, data: { script: '- a\nitems:\n- b\n' } };
    const items = [untyped, ...samplesOf('sample', 'shop', 'example.com')];
    const options = { aliasDuplicateObjects: false, ...layout };
    const plain = stringify({ apiVersion: 'v1', kind, items: [...items, ...items] }, options);
    for (const text of [plain, plain.replaceAll('\n', '\r\n')]) {
      const pieces = piecesIn(text);
      expect(pieces).toHaveLength(2 * items.length);
      expect(pieces.flatMap((piece) => objectsInPiece(text, piece))).toEqual(
        objectsIn(whole(text)),
      );
    }
  });

  test('of a long List keeps what one item takes from another', () => {
    const items = `- &pod {kind: Pod}\n${'- *pod\n'.repeat(2000)}`;
    const text = `apiVersion: v1\nkind: List\nitems:\n${items}`;
    const objects = piecesIn(text).flatMap((piece) => objectsInPiece(text, piece));
    expect(objects.at(-1)?.object.kind).toBe('Pod');
  });

  test('comes of any text, and so does an answer at any offset', async () => {
    const around = await surroundingsFor(SHOP);
    const piece = fc.constantFrom(
      ...'[]{}:,-"\'#&*|>!?\n\t\r '.split(''),
      ': ',
      '- ',
      '\n  ',
      '{{',
    );
    const edit = fc.tuple(fc.nat(SHOP.length), fc.nat(30), fc.array(piece, { maxLength: 4 }));
    fc.assert(
      fc.property(edit, ([at, cut, pieces]) => {
        const text = SHOP.slice(0, at) + pieces.join('') + SHOP.slice(at + cut);
        const completion = computeCompletion(text, at, around);
        if (completion) expect(completion.start <= at && at <= completion.end).toBe(true);
        explanationAt(text, at, around);
        definitionsAt({ text }, at, around);
      }),
      { seed: 20, numRuns: 1500 },
    );
  });

  test.for(['[', '- ', '{a: '])('has a bottom, in %j nested without end', (opening) => {
    expect(whole(opening.repeat(50_000)).children.length).toBeGreaterThan(0);
  });
});

describe('a text that is checked again', () => {
  const findingsOf = async (text: string, checked?: CheckedObjects, files = {}) => {
    const scanned = await scanManifests({ text }, new AbortController().signal);
    return findingsIn({ text }, scanned, await surroundingsFor(text, { files }), checked);
  };

  test('has the findings of a first check, after each edit', async () => {
    const checked = new CheckedObjects();
    const misspelt = SHOP.replace('containers:', 'containerz:');
    const texts = [SHOP, misspelt, `# moved down\n${misspelt}`, SHOP];
    for (const text of texts)
      expect(await findingsOf(text, checked)).toEqual(await findingsOf(text));
    expect(await findingsOf(misspelt, checked)).not.toEqual(await findingsOf(SHOP));
  });

  test('goes by the schema that it has now', async () => {
    const checked = new CheckedObjects();
    const widget = 'apiVersion: a.test/v1\nkind: Widget\nmetadata: {name: a}\nsize: 1\n';
    const codesWith = async (type: string) => {
      const schema = { openAPIV3Schema: { type: 'object', properties: { size: { type } } } };
      const crd = stringify({
        apiVersion: 'apiextensions.k8s.io/v1',
        kind: 'CustomResourceDefinition',
        metadata: { name: 'widgets.a.test' },
        spec: {
          group: 'a.test',
          names: { kind: 'Widget', plural: 'widgets' },
          versions: [{ name: 'v1', served: true, schema }],
        },
      });
      const findings = await findingsOf(widget, checked, { '/project/crd.yaml': crd });
      return findings.map(({ code }) => code);
    };
    expect(await codesWith('integer')).toEqual([]);
    expect(await codesWith('string')).toEqual(['wrong-type']);
  });
});

describe('completion', () => {
  test('has the required keys first, and none that is there', async () => {
    const { labels } = await completionAt(
      `${POD}  containers:\n    - tty: true\n      ¦\n      args: []`,
    );
    expect(labels.slice(0, 3)).toEqual(['name', 'image', 'command']);
    expect(labels).not.toContain('tty');
    expect(labels).not.toContain('args');
  });

  test.for([
    ['  conta¦', 'containers', '  containers:\n    - $0'],
    ['  ¦\n  hostPID: true', 'securityContext', '  securityContext:\n    $0\n  hostPID: true'],
    ['  host¦PID: true', 'hostIPC', '  hostIPC: true'],
    ['  containers:\n    ¦', '- name, image', '  containers:\n    - name: $1\n      image: $2'],
    ['  containers:\n  - ¦', 'name, image', '  containers:\n  - name: $1\n    image: $2'],
    ['  volumes:\n  - name: a\n  ¦', '- name', '  volumes:\n  - name: a\n  - name: $1'],
    ['  volumes:\n    - name: a\n    ¦', '- name', '  volumes:\n    - name: a\n    - name: $1'],
    ['  volumes: [{ name: a, ¦ }]', 'emptyDir', '  volumes: [{ name: a, emptyDir: { $0 } }]'],
    ['  volumes: [¦]', '{ name }', '  volumes: [{ name: $1 }]'],
    ['  os: { ¦\n  hostPID: true', 'name', '  os: { name: $0\n  hostPID: true'],
    ['  restartPolicy: ¦', 'Never', '  restartPolicy: Never'],
    ['  restartPolicy: "N¦" # why', 'Never', '  restartPolicy: "Never" # why'],
    ['  hostPID: ¦\n  os: {}', 'true', '  hostPID: true\n  os: {}'],
    ['  a: "open\n  b: [1,\n  dnsPolicy: ¦', 'None', '  a: "open\n  b: [1,\n  dnsPolicy: None'],
    ['{{- if .Values.a }}\n  dnsPolicy: ¦', 'None', '{{- if .Values.a }}\n  dnsPolicy: None'],
  ])('in %j', async ([marked, label, expected]) => {
    const before = `${SHOP}---\nbroken: [\n---\n${POD}`;
    expect((await completionAt(before + marked)).taking(label)).toBe(before + expected);
  });

  test.for(['  # a ¦', '  hostname: |\n    ¦', '  os:¦', '  os: ¦', '  unknown:\n    ¦'])(
    'has nothing in %j',
    async (marked) => {
      expect((await completionAt(POD + marked)).labels).toEqual([]);
    },
  );

  test('starts an object in an empty document, and in no other kind of YAML', async () => {
    expect((await completionAt(`${SHOP}---\n¦`)).labels).toEqual([
      'apiVersion',
      'kind',
      'metadata',
    ]);
    expect((await completionAt('services: {}\n¦')).labels).toEqual([]);
    expect((await completionAt('kind: Dep¦')).taking('Deployment')).toBe(
      'apiVersion: apps/v1\nkind: Deployment',
    );
    expect((await completionAt('apiVersion: batch/v1\nkind: ¦')).labels).toEqual([
      'CronJob',
      'Job',
    ]);
    expect((await completionAt('apiVersion: ¦\nkind: Ingress')).labels).toEqual([
      'networking.k8s.io/v1',
    ]);
  });

  test('works in a List, and in a patch', async () => {
    const list = 'apiVersion: v1\nkind: List\nitems:\n- apiVersion: v1\n  kind: Secret\n  ¦';
    expect((await completionAt(list)).labels).toContain('stringData');
    const { labels } = await completionAt('# A patch\nspec:\n  ¦', { type: DEPLOYMENT });
    expect(labels).toContain('replicas');
  });

  const files = {
    '/project/other.yaml':
      'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: "on", namespace: elsewhere }',
    '/project/kustomization.yaml': 'configMapGenerator: [{ name: made }]',
  };

  test.for([
    ['name: settings,', 'name: ¦,', ['on', 'made', 'settings']],
    ['key: level', 'key: ¦', ['level']],
    ['name: pages\n', 'name: ¦\n', ['pages']],
    ['port: http', 'port: ¦', ['http']],
    ['targetPort: http', 'targetPort: ¦', ['http', '8080']],
  ] as const)('has the names that fit %s', async ([from, to, labels]) => {
    expect((await completionAt(shopWith(from, to), { files })).labels).toEqual(labels);
  });

  test("has a Service's ports, and quotes a name that would not be text", async () => {
    const ingress = `apiVersion: networking.k8s.io/v1\nkind: Ingress\nspec:\n  defaultBackend:
    service: { name: front, port: { number: ¦ } }`;
    expect((await completionAt(`${SHOP}---\n${ingress}`)).labels).toEqual(['80']);
    const { taking } = await completionAt(shopWith('name: settings,', 'name: ¦,'), { files });
    expect(taking('on')).toBe(shopWith('name: settings,', 'name: "on",'));
  });
});

describe('hover', () => {
  const hover = async (marked: string) =>
    explanationAt(...atCursor(marked), await surroundingsFor(marked));

  test('gives the type, the description, the default and the allowed values', async () => {
    const marked = shopWith('containerPort: 8080', 'proto¦col: TCP');
    expect(await hover(marked)).toMatchObject({
      title: 'protocol: string',
      paragraphs: expect.arrayContaining([
        expect.stringContaining('Protocol for port'),
        'Default: TCP',
        'Allowed: SCTP, TCP, UDP',
      ]),
    });
    expect((await hover(shopWith('containers:', '¦containers:')))?.title).toBe(
      'containers: []Container (required)',
    );
  });

  test.for([
    [shopWith('64Mi', '1.5G¦i'), '1,610,612,736 bytes = 1.5 GiB = 1.61 GB'],
    [shopWith('100m', '10¦0m'), '0.1 cores'],
    [
      'apiVersion: batch/v1\nkind: CronJob\nspec:\n  schedule: "30 2 ¦* * 1-5"\n  timeZone: Etc/UTC',
      'At 02:30, Monday through Friday (Etc/UTC)',
    ],
  ])('spells out a value (%#)', async ([marked, words]) => {
    expect((await hover(marked))?.paragraphs[0]).toBe(words);
  });
});

describe('navigation', () => {
  const [deployment, ...rest] = SHOP.split('---\n');
  const files = { '/project/rest.yaml': rest.join('---\n') };
  const describePlace = (place: DefinitionLocation) => {
    if ('live' in place) return 'live';
    const { line } = locationAt(place.source, place.start);
    return `${line} ${place.source.text.slice(place.start, place.end)}`;
  };
  const find = async (how: typeof definitionsAt | typeof usesAt, marked: string, given?: Given) => {
    const [text, offset] = atCursor(marked);
    return how({ text, file: FILE }, offset, await surroundingsFor(text, given));
  };

  test.for([
    [definitionsAt, 'name: settings,', 'name: settings #', 'settings'],
    [definitionsAt, 'key: level', 'level: info', 'level'],
    [definitionsAt, 'name: pages\n', 'name: pages #', 'pages'],
    [definitionsAt, 'targetPort: http', 'name: http', 'http'],
    [definitionsAt, '{ app: web', '  labels:\n', 'labels'],
    [usesAt, '  name: settings', 'configMapKeyRef', 'settings'],
    [usesAt, '  level', 'key: level', 'level'],
    [usesAt, '\n        - name: pages', 'name: pages\n', 'pages'],
    [usesAt, '  labels:\n        app: web', 'selector: { app', 'selector'],
  ] as const)('finds one place (%#)', async ([how, from, to, marked]) => {
    const found = await find(how, shopWith(from, from.replace(/(\w)(\W*)$/, '¦$1$2')));
    expect(found.map(describePlace)).toEqual([`${lineOf(SHOP, to)} ${marked}`]);
  });

  test('crosses files, but not namespaces', async () => {
    const marked = deployment.replace('name: settings', 'name: sett¦ings');
    expect(await find(definitionsAt, marked, { files })).toMatchObject([
      { source: { file: '/project/rest.yaml' } },
    ]);
    const inNamespace = (text: string, name: string) =>
      text.replaceAll(/^metadata:/gm, `metadata:\n  namespace: ${name}`);
    const elsewhere = { '/project/rest.yaml': inNamespace(files['/project/rest.yaml'], 'b') };
    expect(await find(definitionsAt, inNamespace(marked, 'a'), { files: elsewhere })).toEqual([]);
  });

  test('has an outline, and symbols that follow the files', async () => {
    expect((await objectOutline(SHOP)).map(({ label }) => label)).toEqual([
      'Deployment/web',
      'Service/front',
      'ConfigMap/settings',
    ]);
    const { workspace } = await surroundingsFor(deployment, { files });
    const labels = (query: string) => searchWorkspace(workspace, query).map(({ label }) => label);
    expect(['deploy/web', 'service/fr', 'cm/'].flatMap(labels)).toEqual([
      'deploy/web',
      'service/front',
      'cm/settings',
    ]);
    await workspace.set(FILE, deployment.replace('name: web', 'name: api'));
    workspace.delete('/project/rest.yaml');
    expect(labels('')).toEqual(['deploy/api']);
    workspace.delete('/project', { isFolder: true });
    expect(labels('')).toEqual([]);
  });
});
