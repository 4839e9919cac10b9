import { describe, expect, test } from 'vitest';
import { Clusters, DEPLOYMENT, POD } from '../../src/ops';
import {
  bundled,
  bundledSchema,
  kindsDefinedBy,
  schemaAt,
  schemaOf,
  servedSchema,
  type Schema,
} from '../../src/ops/schema';
import { definition, kubectl, onSandbox, startRelay, tempFolder, uniqueName } from '../support';
import { connect } from '../support/connect';
import { relayedClusterFor, signal, useCluster } from '../support/ops';

const admin = useCluster();
const CONTAINER = ['spec', 'template', 'spec', 'containers', 0];

/** All that a schema says, down to `depth`. */
function plain(schema: Schema | undefined, depth: number): unknown {
  if (!schema || depth === 0) return undefined;
  const { fields, items, values, ...own } = schema;
  const parts = [...fields, ['[]', items], ['{}', values]] as [string, Schema | undefined][];
  return { own, parts: Object.fromEntries(parts.map(([key, it]) => [key, plain(it, depth - 1)])) };
}

describe('built-in kinds', () => {
  test('have list keys, quantities, enums and real defaults', async () => {
    const container = schemaAt(await servedSchema(admin.cluster, DEPLOYMENT, signal), CONTAINER);
    const at = (...path: (string | number)[]) => schemaAt(container, path);
    expect(container).toMatchObject({ required: ['name'], isClosed: true });
    expect(at('ports')).toMatchObject({
      listKeys: ['containerPort', 'protocol'],
      mergeKey: 'containerPort',
    });
    expect(at('ports', 0, 'protocol')).toMatchObject({
      default: 'TCP',
      enum: ['SCTP', 'TCP', 'UDP'],
    });
    expect(at('name')).toMatchObject({ type: 'string', default: undefined });
    expect(at('resources', 'limits', 'memory')?.type).toBe('quantity');
    expect(at('livenessProbe', 'httpGet', 'port')?.type).toBe('intOrString');
  });

  test.runIf(onSandbox)('are bundled as the sandbox serves them', async () => {
    expect(bundled().kinds.length).toBeGreaterThan(50);
    for (const kind of bundled().kinds) {
      const served = await servedSchema(admin.cluster, kind, signal);
      expect(served, kind.kind).toBeDefined();
      expect(plain(bundledSchema(kind), 4), 'Run "npm run schemas".').toEqual(plain(served, 4));
    }
  });

  test.runIf(onSandbox)('come from the bundle when the cluster refuses', async (context) => {
    const { relay, cluster } = await relayedClusterFor(context);
    relay.inject({ status: 403 }, { url: '/openapi', times: 2 });
    await expect(servedSchema(cluster, POD, signal)).rejects.toMatchObject({ code: 'Forbidden' });
    expect(await schemaOf(cluster, POD, signal)).toBe(bundledSchema(POD));
    expect(await schemaOf(cluster, POD, signal)).not.toBe(bundledSchema(POD));
  });
});

test.runIf(onSandbox)(
  "a custom kind's schema is kept on disk until its CRD changes, and reads as its file does",
  async (context) => {
    const group = `${uniqueName('schemas')}.example.com`;
    const type = { apiVersion: `${group}/v1`, kind: 'Gadget' };
    const crdWith = (properties: object) =>
      definition(group, 'Gadget', {
        schema: {
          openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object', properties } } },
        },
      });
    const crd = crdWith({ size: { type: 'integer', default: 0 } });
    await kubectl.apply(crd);
    context.onTestFinished(async () => void (await kubectl('delete', 'crd', `gadgets.${group}`)));

    const [relay, folder] = [await startRelay(context), tempFolder({})];
    const specInNewWindow = async () => {
      const connections = connect({ kubeconfig: relay.kubeconfig });
      context.onTestFinished(() => connections.dispose());
      const cluster = await new Clusters(connections, undefined, folder).open('default');
      return schemaAt(await servedSchema(cluster, type, signal), ['spec']);
    };
    const fields = async () => [...((await specInNewWindow())?.fields.keys() ?? [])];
    const downloads = () => relay.requests({ url: '/openapi/v3/' }).map(({ url }) => url);

    await expect.poll(fields).toEqual(['size']);
    expect(new Set(downloads())).toEqual(new Set([`/openapi/v3/apis/${group}/v1`]));
    // The server may publish a new CRD twice, with two hashes.
    await expect
      .poll(async () => {
        const before = downloads().length;
        return [await fields(), downloads().length - before];
      })
      .toEqual([['size'], 0]);
    const inFile = schemaAt(kindsDefinedBy(crd)[0].schema, ['spec']);
    expect(plain(await specInNewWindow(), 3)).toEqual(plain(inFile, 3));
    expect(inFile?.fields.get('size')?.default).toBe(0);

    await kubectl.apply(crdWith({ colour: { type: 'string' } }));
    await expect.poll(fields).toEqual(['colour']);
  },
);
