import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { findKubectl } from '../../scripts/machine/programs';
import { parseJson, printYaml, readInput } from '../../src/ops';
import { configMap, kubectl, tempFolder } from '../support';
import { jsonValue } from '../support/json-values';
import { signal } from '../support/ops';

test('kubectl reads what we print as the same values', async () => {
  const object = {
    ...configMap('sample'),
    values: fc.sample(jsonValue, { seed: 4, numRuns: 2000 }),
  };
  const read = await kubectl.stdin(
    printYaml(object),
    'patch',
    '--local',
    '-f-',
    '--type=json',
    '-p[]',
    '-ojson',
  );
  expect(parseJson(read)).toEqual(object);
});

test('a kustomization is built by an outside program', async (context) => {
  context.onTestFinished(() => void vi.unstubAllEnvs());
  const folder = tempFolder({
    'kustomization.yaml': 'namePrefix: dev-\nresources: [a.yaml]\n',
    'a.yaml': printYaml(configMap('a')),
  });
  const read = (path, trusted = true) => readInput({ paths: [path], trusted }, signal);
  const [program, programs] = [findKubectl(), tempFolder()];
  vi.stubEnv('PATH', programs);
  await expect(read(folder)).rejects.toThrow('neither kustomize nor kubectl is on the PATH');

  symlinkSync(program, join(programs, 'kubectl'));
  await expect(read(folder, false)).rejects.toThrow('only in a trusted workspace');
  for (const path of [folder, join(folder, 'kustomization.yaml')]) {
    expect((await read(path)).map(({ object }) => object.metadata.name)).toEqual(['dev-a']);
  }
  await expect(
    read(tempFolder({ 'kustomization.yaml': 'resources: [gone.yaml]' })),
  ).rejects.toThrow(/kustomization\.yaml:1:13: There is no file or folder gone\.yaml\.$/);

  const emptied = tempFolder({
    'dev/kustomization.yaml': 'resources: [../base]',
    'base/kustomization.yaml': 'resources: [a.yaml, b.yaml]',
    'base/a.yaml': printYaml(configMap('a')),
    'base/b.yaml': '',
  });
  const onUnread = vi.fn();
  await readInput({ paths: [join(emptied, 'dev')], trusted: true, onUnread }, signal);
  expect(onUnread.mock.calls).toEqual([
    [{ path: join(emptied, 'base/b.yaml'), reason: 'contains no objects' }],
  ]);

  // Like a shim of asdf or mise, this one needs a file of the working folder.
  const shim = `#!/bin/sh\ntest -f a.yaml && exec '${program}' kustomize "$2"\n`;
  writeFileSync(join(programs, 'kustomize'), shim, { mode: 0o755 });
  expect(await read(folder)).toHaveLength(1);
});
