import { generateKeyPairSync } from 'node:crypto';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import {
  CONFIG_MAP,
  dataObject,
  declaredPorts,
  parseServicePorts,
  parseValue,
  planCreate,
  readDataSources,
  refOf,
  REGISTRY_SECRET,
  registryData,
  SECRET,
  serviceFor,
  starterFromSchema,
  STARTERS,
  starterSnippet,
  TLS_SECRET,
} from '../../src/ops';
import {
  definition,
  deployment,
  eventually,
  kubectl,
  onSandbox,
  sandbox,
  tempFile,
  tempFolder,
  uniqueName,
  useNamespace,
} from '../support';
import { commitOne, signal, useClusters } from '../support/ops';

const ns = useNamespace('creating');
const open = useClusters();
let cluster;
beforeAll(async () => (cluster = await open()));

const create = (object, naming?, options?) =>
  commitOne(planCreate(cluster, [{ ref: refOf('default', object), object }], naming), options);

/** The text that is there when the user tabs through a snippet and types nothing. */
function accepted(starter) {
  return starterSnippet(starter, ns.name)
    .replace(/\$\{\d+:((?:\\.|[^}])*)\}/g, '$1')
    .replace(/\$\{\d+\|([^,]*).*?\|\}/g, '$1')
    .replace(/\\([\\$}])/g, '$1');
}

describe.concurrent('starters', () => {
  const dryRun = (starter) => create(parseValue(accepted(starter)), {}, { dryRun: true });

  test.for(STARTERS)(
    'the server takes the one for $type.kind as it is',
    async (starter, { expect }) => {
      const own =
        starter.clusterScoped && !starter.name.includes('.')
          ? { ...starter, name: uniqueName('starter') }
          : starter;
      expect(await dryRun(own)).toMatchObject({ action: 'created', warnings: [] });
    },
  );

  test('one from a schema has what is required and lists the rest', async ({ onTestFinished }) => {
    const group = `${uniqueName('starter')}.example.com`;
    const properties = {
      colour: { type: 'string', enum: ['red', 'on'] },
      size: { type: 'integer', minimum: 3 },
      parts: {
        type: 'array',
        items: {
          type: 'object',
          required: ['id'],
          properties: { id: { type: 'string', default: '${HOME}' } },
        },
      },
      note: { type: 'string', description: 'Shown\nkind: Other. And more.' },
    };
    const spec = { type: 'object', required: ['colour', 'size', 'parts'], properties };
    const schema = { openAPIV3Schema: { type: 'object', properties: { spec } } };
    await kubectl.create(definition(group, 'Gadget', { schema }));
    onTestFinished(() =>
      kubectl('delete', 'crd', `gadgets.${group}`, '--wait=false').then(() => {}),
    );
    const starter = await eventually(async () => {
      const drawn = await starterFromSchema(
        cluster,
        await cluster.discovery.resolve(`gadgets.${group}`, undefined, signal),
        signal,
      );
      return drawn.comments.length > 0 && drawn;
    });
    expect(starterSnippet(starter, 'shop')).toContain('colour: ${3|red,"on"|}');
    expect(accepted(starter)).toContain('#   note (string) Shown kind: Other.\n');
    expect((await dryRun(starter)).object.spec).toEqual({
      colour: 'red',
      size: 3,
      parts: [{ id: '${HOME}' }],
    });
  });

  test.for(['Lease', 'RuntimeClass', 'CSIDriver'])(
    'the server takes the one from the schema of %s',
    async (kind) => {
      const starter = await starterFromSchema(
        cluster,
        await cluster.discovery.resolve(kind, undefined, signal),
        signal,
      );
      expect((await dryRun(starter)).action).toBe('created');
    },
  );
});

describe.concurrent('Secrets and ConfigMaps equal those of kubectl, hash and all', () => {
  async function ours(kind, name, sources, type?) {
    const ref = { ...kind, cluster: 'default', namespace: ns.name, name };
    return create(dataObject(ref, { entries: await readDataSources(sources), type }), {
      appendHash: true,
    });
  }

  async function expectSame(outcome, ...args) {
    const { ref } = await outcome;
    const theirs = await ns.kubectl.json('create', ...args, '--append-hash', '--dry-run=client');
    const stored = await ns.kubectl.get(ref.kind, theirs.metadata.name);
    expect(stored, `ours is named ${ref.name}`).not.toBeNull();
    expect([stored.data, stored.binaryData, stored.type]).toEqual([
      theirs.data,
      theirs.binaryData,
      theirs.type ?? (ref.kind === 'Secret' ? 'Opaque' : undefined),
    ]);
  }

  const KINDS = [
    [CONFIG_MAP, ['configmap']],
    [SECRET, ['secret', 'generic']],
  ];

  test.for(KINDS)('$kind from literals, of which one looks like base64', async ([kind, words]) => {
    const data = { b: 'YWJj', 10: '<a&b>', 9: 'é\u2028😀', Z: '', 'a.b': 'x\ty\n"z"\\\b' };
    const flags = Object.entries(data).map(([key, value]) => `--from-literal=${key}=${value}`);
    await expectSame(ours(kind, 'literals', { data }), ...words, 'literals', ...flags);
  });

  test.for(KINDS)('$kind with nothing in it', ([kind, words]) =>
    expectSame(ours(kind, 'empty', {}), ...words, 'empty'),
  );

  test.for(KINDS)('$kind from a folder with a binary file', async ([kind, words]) => {
    const folder = tempFolder({
      'a.conf': '\ufeffone\r\ntwo\r\n',
      'b.bin': Uint8Array.of(255, 0, 254),
      'sub/c': 'left out',
    });
    const files = [{ path: folder }, { key: 'renamed', path: join(folder, 'sub/c') }];
    await expectSame(
      ours(kind, 'files', { files }),
      ...words,
      'files',
      `--from-file=${folder}`,
      `--from-file=renamed=${files[1].path}`,
    );
  });

  test('from an .env file', async () => {
    const envFile = tempFile('.env', '# note\nA=1\n\nURL=postgres://u:p#x@db/app?a=b\n');
    await expectSame(
      ours(SECRET, 'env', { envFile }),
      'secret',
      'generic',
      'env',
      `--from-env-file=${envFile}`,
    );
  });

  test('a registry login', async () => {
    const data = registryData({ server: 'localhost:5000', username: 'me', password: 'p<&>:é' });
    const flags = [
      '--docker-server=localhost:5000',
      '--docker-username=me',
      '--docker-password=p<&>:é',
    ];
    await expectSame(
      ours(SECRET, 'pull', { data }, REGISTRY_SECRET),
      'secret',
      'docker-registry',
      'pull',
      ...flags,
    );
  });

  test.runIf(onSandbox)('a certificate, but only with its own key', async () => {
    const { clientCert, clientKey, serverKey } = sandbox();
    const tls = (certificate, key) =>
      ours(
        SECRET,
        'tls',
        {
          files: [
            { key: 'tls.crt', path: certificate },
            { key: 'tls.key', path: key },
          ],
        },
        TLS_SECRET,
      );
    const { privateKey } = generateKeyPairSync('ed25519');
    const locked = tempFile(
      'key',
      privateKey.export({ type: 'pkcs8', format: 'pem', cipher: 'aes-128-cbc', passphrase: 'x' }),
    );
    await expect(tls(clientCert, serverKey)).rejects.toThrow('does not match');
    await expect(tls(clientKey, clientCert)).rejects.toThrow('tls.crt is not a certificate');
    await expect(tls(clientCert, locked)).rejects.toThrow('not an unencrypted private key');
    await expectSame(
      tls(clientCert, clientKey),
      'secret',
      'tls',
      'tls',
      `--cert=${clientCert}`,
      `--key=${clientKey}`,
    );
  });
});

test("an exposed workload's Service selects its pods and names its ports", async () => {
  const ports = [{ containerPort: 8080 }, { containerPort: 53, protocol: 'UDP' }];
  await ns.kubectl.create(deployment('exposed', { replicas: 0, container: { ports } }));
  const workload = await ns.kubectl.get('deployment', 'exposed');
  expect(declaredPorts(workload)).toBe('8080, 53/udp');
  await create(
    serviceFor(refOf('default', workload), workload, {
      name: 'exposed',
      type: 'ClusterIP',
      ports: parseServicePorts('80:8080, 53/udp'),
    }),
  );
  expect((await ns.kubectl.get('service', 'exposed')).spec).toMatchObject({
    selector: { app: 'exposed' },
    ports: [
      { name: 'tcp-80', port: 80, targetPort: 8080 },
      { name: 'udp-53', port: 53, protocol: 'UDP' },
    ],
  });
});
