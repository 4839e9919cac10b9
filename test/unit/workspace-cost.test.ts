import { expect, test } from 'vitest';
import { Workspace } from '../../src/ops';

const FILES = 20_000;
const textOf = (name) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n`;

/** Time on the processor, which other processes do not add to. */
async function costOf(work) {
  const start = process.cpuUsage();
  await work();
  return process.cpuUsage(start).user;
}

test('deleting files and folders one by one costs less than reading them did', async () => {
  const workspace = new Workspace();
  const names = Array.from({ length: FILES }, (_, index) => `app-${index}`);
  const reading = await costOf(async () => {
    for (const name of names) await workspace.set(`/project/${name}/app.yaml`, textOf(name));
  });
  expect(workspace.all()).toHaveLength(FILES);
  const deleting = await costOf(() => {
    for (const [index, name] of names.entries())
      workspace.delete(`/project/${name}${index % 2 ? '/app.yaml' : ''}`, { isFolder: true });
  });
  expect(workspace.all()).toEqual([]);
  expect(deleting).toBeLessThan(reading);
}, 60_000);

test.for(['/', '\\'])('a folder takes only what is below it, with %s in paths', async (slash) => {
  const workspace = new Workspace();
  const pathOf = (...parts) => ['project', ...parts].join(slash);
  await workspace.set(pathOf('web', 'base', 'a.yaml'), textOf('below'));
  await workspace.set(pathOf('web-2', 'a.yaml'), textOf('beside'));
  expect(workspace.delete(pathOf('web'), { isFolder: true })).toBe(true);
  expect(workspace.delete(pathOf('web'), { isFolder: true })).toBe(false);
  expect(workspace.all().map(({ name }) => name)).toEqual(['beside']);
});
