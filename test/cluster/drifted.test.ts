import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { printYaml } from '../../src/ops';
import { checkDrift } from '../../src/ops/drift';
import { parseManifests, resolveManifests } from '../../src/ops/manifest';
import { definition, eventually, kubectl, uniqueName, useNamespace } from '../support';
import { applyIn } from '../support/applying';
import { OTHERWISE_CHANGED, recordDrifted, REKEYED } from '../support/drifted';
import { signal, useCluster } from '../support/ops';
import { story } from '../support/story';

const ns = useNamespace('drifted');
const admin = useCluster();

const apply = async (manifest, options = {}) =>
  (await applyIn(admin.cluster, ns.name, manifest, options)).at(-1);
const patch = ({ kind, metadata }, operations) =>
  ns.kubectl('patch', kind, metadata.name, '--type=json', '-p', JSON.stringify(operations));

async function marksOf(object) {
  const { manifests } = parseManifests(printYaml(object));
  const target = { namespace: ns.name };
  const [resolved] = await resolveManifests(admin.cluster, manifests, target, signal);
  const { fields, added } = await checkDrift(admin.cluster, resolved, signal);
  return [...fields, ...added].map(({ note }) => note);
}

describe('an item whose key someone has changed', () => {
  const applied = new Map();
  beforeAll(async () => {
    const cases = [...REKEYED, ...(process.env.KUBEOPS_TEST_RECORD ? OTHERWISE_CHANGED : [])];
    for (const each of cases) {
      applied.set(each.name, (await apply(each.manifest)).object);
      await patch(each.manifest, each.patch);
    }
    if (process.env.KUBEOPS_TEST_RECORD)
      recordDrifted(await ns.kubectl.list('deploy,svc', '--show-managed-fields'));
  });

  test.concurrent.for(REKEYED)(
    'is marked once, and is a conflict that an apply can take back: $name',
    async ({ name, manifest, patch: [{ value }] }, { expect }) => {
      expect.soft(await marksOf(manifest)).toEqual([`live: ${value}, by kubectl-patch`]);
      await expect(apply(manifest)).rejects.toThrow(/would remove .* owned by kubectl-patch/);
      for (const dryRun of [true, false]) {
        const { object } = await apply(manifest, { forceConflicts: true, dryRun });
        expect(object.spec).toEqual(applied.get(name).spec);
      }
      expect(await marksOf(manifest)).toEqual([]);
    },
  );
});

describe('a null in a nullable field', () => {
  const group = `${uniqueName('nullable')}.example.com`;
  const text = { type: 'string', nullable: true };
  const object = (properties) => ({ type: 'object', properties });
  const spec = object({
    until: text,
    plain: { type: 'string' },
    window: { ...object({ from: text }), nullable: true },
    byName: { type: 'object', additionalProperties: text },
    steps: { type: 'array', items: object({ until: text }) },
  });
  const crd = definition(group, 'Pause', { schema: { openAPIV3Schema: object({ spec }) } });
  const pause = (name, spec) => ({
    apiVersion: `${group}/v1`,
    kind: 'Pause',
    metadata: { name },
    spec,
  });
  const nulls = { until: null, window: null, byName: { a: null }, steps: [{ until: null }] };
  afterAll(() => kubectl('delete', 'crd', crd.metadata.name, '--wait=false'));

  const step = story();

  step('is stored if the definition comes in the same batch', async () => {
    await apply([crd, pause('first', { ...nulls, plain: null })]);
    expect((await ns.kubectl.get(`pauses.${group}`, 'first')).spec).toEqual(nulls);
  });

  step('takes the place of a value, and of that of someone else only when forced', async () => {
    await eventually(() => kubectl('explain', `pauses.${group}`).then(() => true));
    await apply(pause('later', { until: 'noon', plain: 'x', window: { from: 'dawn' } }));
    const manifest = pause('later', { ...nulls, plain: null });
    for (const dryRun of [true, false])
      expect((await apply(manifest, { dryRun })).object.spec).toEqual(nulls);
    expect(await marksOf(manifest)).toEqual([]);

    await patch({ ...manifest, kind: `pauses.${group}` }, [
      { op: 'add', path: '/spec/until', value: 'dusk' },
      { op: 'add', path: '/spec/plain', value: 'y' },
    ]);
    expect(await marksOf(manifest)).toContain('live: dusk, by kubectl-patch');
    await expect(apply(manifest)).rejects.toThrow('spec.until is owned by kubectl-patch');
    for (const dryRun of [true, false])
      expect((await apply(manifest, { dryRun, forceConflicts: true })).object.spec).toEqual(nulls);
  });
});
