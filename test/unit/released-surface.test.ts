import { describe, expect, test } from 'vitest';
import manifest from '../../package.json';
import { loadAreas } from '../../scripts/generate/load';
import { ROOT } from '../../scripts/machine/paths';
import first from '../fixtures/surface-0.1.json';
import second from '../fixtures/surface-0.2.json';

const { configuration, views } = manifest.contributes;
const commands = (await loadAreas(ROOT)).flatMap((area) => area.commands);

describe.for([
  ['0.1.0', first],
  ['0.2.0', second],
])('since %s', ([, released]) => {
  test('every released command still takes every argument that it took', () => {
    const lost = Object.entries(released.commands).flatMap(([id, keys]) => {
      const args = commands.find((command) => command.id === id)?.args;
      if (!args) return [id];
      const isLost = (key) => key && !args.some((arg) => arg.key === key);
      return keys
        .split(' ')
        .filter(isLost)
        .map((key) => `${id}: ${key}`);
    });
    expect(lost).toEqual([]);
  });

  test('every released setting keeps its type, default and values', () => {
    expect(Object.assign({}, ...configuration.map(({ properties }) => properties))).toMatchObject(
      released.settings,
    );
  });

  test('every released view keeps its id', () => {
    expect(views.kubeops.map(({ id }) => id)).toEqual(expect.arrayContaining(released.views));
  });
});
