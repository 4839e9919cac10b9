import { beforeAll, describe, expect, test } from 'vitest';
import {
  getObject,
  maskSecret,
  parseValue,
  planEdit,
  planKeyEdit,
  printYaml,
  refOf,
  revealSecret,
  withoutLastApplied,
} from '../../src/ops';
import { configMap, deployment, useNamespace } from '../support';
import { commitOne, signal, useClusters } from '../support/ops';

const ns = useNamespace('edits');
const open = useClusters();
let cluster;
beforeAll(async () => (cluster = await open()));

/** Opens an object as a live document does. `save` takes replacements in its text. */
async function opened(manifest, show = maskSecret) {
  await ns.kubectl.apply(manifest);
  if (manifest.kind === 'Deployment')
    await ns.kubectl.ready(`deployment/${manifest.metadata.name}`);
  const ref = { ...refOf('default', manifest), namespace: ns.name };
  const base = await getObject(cluster, ref, signal);
  const text = printYaml(
    show({ ...base, metadata: { ...base.metadata, managedFields: undefined } }),
  );
  const plan = async (from, to, versions = { base }) => {
    expect(text).toMatch(from);
    return (await planEdit(cluster, ref, parseValue(text.replace(from, to)), versions, signal))
      .plan;
  };
  return {
    ref,
    base,
    text,
    plan,
    save: (...edit) => commitOne(plan(...edit)),
    live: () => ns.kubectl.get(ref.kind, ref.name),
    meanwhile: (patch, ...flags) =>
      ns.kubectl('patch', ref.kind, ref.name, '-p', JSON.stringify(patch), ...flags),
  };
}

test("a document leaves out kubectl's copy of the object, and a save keeps it", async () => {
  const manifest = configMap('applied', { mode: 'slow' });
  const copy = JSON.stringify(manifest);
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': copy };
  const document = await opened(
    { ...manifest, metadata: { name: 'applied', annotations } },
    withoutLastApplied,
  );
  expect(document.text).not.toContain('annotations');
  expect(await document.save('slow', 'slow')).toMatchObject({ action: 'unchanged' });
  await document.save('slow', 'fast');
  expect(await document.live()).toMatchObject({
    metadata: { annotations: document.base.metadata.annotations },
    data: { mode: 'fast' },
  });
});

const idle = (name) => deployment(name, { replicas: 0, unscheduled: true });
const inMain = (container) => ({
  spec: { template: { spec: { containers: [{ name: 'main', ...container }] } } },
});
const base64 = (text) => Buffer.from(text).toString('base64');
const secret = (name) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name },
  data: { user: base64('admin'), password: base64('s3cret'), blob: '/wD+' },
});

describe.concurrent('saving an edit', () => {
  test('keeps a new status and what others changed, even in the same container', async () => {
    const document = await opened(idle('merged'));
    await document.meanwhile(inMain({ env: [{ name: 'THEIRS', value: '1' }] }));
    await document.meanwhile({ status: { collisionCount: 7 } }, '--subresource=status');
    expect(await document.save('imagePullPolicy: Never', 'imagePullPolicy: Always')).toMatchObject({
      action: 'configured',
      warnings: [],
    });
    const { spec, status } = await document.live();
    expect(spec.template.spec.containers[0]).toMatchObject({
      imagePullPolicy: 'Always',
      env: [{ name: 'THEIRS' }],
    });
    expect(status.collisionCount).toBe(7);
  });

  test('stops at a clash, also one that comes after the plan, until it is overruled', async () => {
    const document = await opened(idle('clashing'));
    const edit = ['imagePullPolicy: Never', 'imagePullPolicy: Always'];
    const early = await document.plan(...edit);
    await document.meanwhile(inMain({ imagePullPolicy: 'IfNotPresent', workingDir: '/theirs' }));
    const clash = {
      code: 'Conflict',
      message: expect.stringContaining('spec.template.spec.containers[main].imagePullPolicy'),
    };
    await expect(commitOne(early)).rejects.toMatchObject(clash);
    await expect(document.save(...edit)).rejects.toMatchObject(clash);

    await document.save(...edit, {
      base: document.base,
      overruled: await getObject(cluster, document.ref, signal),
    });
    expect((await document.live()).spec.template.spec.containers[0]).toMatchObject({
      imagePullPolicy: 'Always',
      workingDir: '/theirs',
    });
  });

  test('never writes over an object that was created again, nor brings one back', async () => {
    const document = await opened(configMap('reborn', { a: 'one' }));
    await ns.kubectl('delete', 'configmap', 'reborn');
    await expect(document.save('a: one', 'a: two')).rejects.toMatchObject({ code: 'NotFound' });
    await ns.kubectl.apply(configMap('reborn', { a: 'one' }));
    await expect(document.save('a: one', 'a: two')).rejects.toThrow('deleted and created again');
  });

  test('takes text of unknown origin only if it has the current version', async () => {
    const document = await opened(configMap('restored', { a: 'one' }));
    expect((await document.save('a: one', 'a: two', {})).action).toBe('configured');
    await expect(document.save('a: one', 'a: three', {})).rejects.toMatchObject({
      code: 'Conflict',
    });
  });

  test('refuses another name and a misspelt field, and says that status is left out', async () => {
    const document = await opened(idle('strict'));
    await expect(document.save('  name: strict', '  name: other')).rejects.toThrow(
      'metadata.name must stay strict',
    );
    await expect(document.save('  revisionHistoryLimit:', '  revisionLimit:')).rejects.toThrow(
      'unknown field "spec.revisionLimit"',
    );
    const { warnings } = await document.save(/^status:[^]*/m, 'status: {replicas: 9}');
    expect(warnings.join()).toContain('status was left out');
  });
});

test("saving a ConfigMap's key leaves every value in the field that it is in", async () => {
  const binaryData = { b: base64('text'), c: base64('too') };
  const { ref, base, live } = await opened({ ...configMap('fields', { a: 'one' }), binaryData });
  const save = async (key, value) =>
    commitOne((await planKeyEdit(cluster, ref, key, value, { base }, signal)).plan);
  await save('a', Buffer.from('two'));
  await save('b', Buffer.from('new'));
  await expect(save('a', Buffer.from('é', 'latin1'))).rejects.toThrow('must be UTF-8');
  const saved = await live();
  expect([saved.data, saved.binaryData]).toEqual([
    { a: 'two' },
    { ...binaryData, b: base64('new') },
  ]);
});

describe.concurrent('a Secret', () => {
  test("takes the other side's value for a mask that came from the diff of a clash", async () => {
    const document = await opened(secret('settled'));
    await document.meanwhile({ data: { user: base64('theirs'), added: base64('new') } });
    await document.save('user: "***"', 'user: "*** (changed)"\n  added: "***"');
    expect((await document.live()).data).toMatchObject({
      user: base64('theirs'),
      added: base64('new'),
    });
  });

  test('keeps the live value of each untouched mask', async () => {
    const document = await opened(secret('masked'));
    expect(document.text).not.toContain(base64('s3cret'));
    await document.meanwhile({ data: { password: base64('rotated') } });
    await document.save('user: "***"', `user: ${base64('root')}`);
    const { data, metadata } = await document.live();
    expect(data).toEqual({ user: base64('root'), password: base64('rotated'), blob: '/wD+' });
    expect(metadata.annotations).toEqual(document.base.metadata.annotations);
  });

  test('refuses a mask under a new key, and text where base64 belongs', async () => {
    const document = await opened(secret('renamed'));
    await expect(document.save('user: "***"', 'login: "***"')).rejects.toThrow(
      'data.login is a mask',
    );
    await expect(document.save('user: "***"', 'user: hunter2')).rejects.toThrow(
      /^data.user is not base64\.$/,
    );
  });

  test('is edited as plain text once revealed', async () => {
    const document = await opened(secret('revealed'), revealSecret);
    expect((await document.save('user: admin', 'user: admin')).action).toBe('unchanged');
    await document.save('password: s3cret', 'token: YWJj');
    expect((await document.live()).data).toEqual({
      user: base64('admin'),
      token: base64('YWJj'),
      blob: '/wD+',
    });
  });

  test('has one key saved alone, and clashes only on that key', async () => {
    const document = await opened(secret('keyed'));
    const save = async (key, text) =>
      commitOne(
        (
          await planKeyEdit(
            cluster,
            document.ref,
            key,
            Buffer.from(text),
            { base: document.base },
            signal,
          )
        ).plan,
      );
    await document.meanwhile({ data: { user: base64('theirs') } });
    expect((await save('password', 'new\n')).warnings.join()).toContain('now ends in a line break');
    await expect(save('user', 'mine')).rejects.toMatchObject({ code: 'Conflict' });
    expect((await document.live()).data).toEqual({
      user: base64('theirs'),
      password: base64('new\n'),
      blob: '/wD+',
    });
  });
});
