import { expect, test } from 'vitest';
import { invert, restorePatch } from '../../src/ops/plan/undo/inverse';
import { formerOwners } from '../../src/ops/plan/undo/ownership';

const entriesOf = (size, make) => Array.from({ length: size }, (_, index) => make(`k${index}`));

const SHAPES = {
  keys: (size, value) => [
    Object.fromEntries(entriesOf(size, (key) => [key, value])),
    Object.fromEntries(entriesOf(size, (key) => [`f:${key}`, {}])),
  ],
  items: (size, value) => [
    entriesOf(size, (name) => ({ name, value })),
    Object.fromEntries(entriesOf(size, (name) => [`k:{"name":"${name}"}`, { 'f:value': {} }])),
  ],
};

/** How often an undo touches the large map or list, which does not depend on the machine's speed. */
async function touchesToUndo(shape, sizeBefore, sizeAfter) {
  let touches = 0;
  const counting = (trap) => (target, key) => (touches++, Reflect[trap](target, key));
  const counted = (target) =>
    new Proxy(target, {
      get: counting('get'),
      getOwnPropertyDescriptor: counting('getOwnPropertyDescriptor'),
    });
  const version = (manager, size, value) => {
    const [spec, owned] = SHAPES[shape](size, value);
    const managedFields = [manager, 'sharer'].map((manager, index) => ({
      manager,
      fieldsV1: { 'f:spec': counted(index ? SHAPES[shape](size / 2, value)[1] : owned) },
    }));
    const metadata = { name: 'large', uid: '1', managedFields };
    return { apiVersion: 'v1', kind: 'Large', metadata, spec: counted(spec) };
  };
  const [before, after] = [
    version('helm', sizeBefore, 'old'),
    version('kubeops', sizeAfter, 'new'),
  ];
  const past = { ref: { ...before, name: 'large' }, action: 'configured', before, after };
  const { change } = await invert(past, { live: after, isSame: true, deleted: new Set() });
  restorePatch(after, change);
  formerOwners(change.object, change.owners);
  const total = touches;
  expect(change.object.spec).toEqual(SHAPES[shape](sizeBefore, 'old')[0]);
  return total;
}

test.for([
  ['keys', 'changed', 1, 1],
  ['keys', 'added', 1, 5],
  ['keys', 'removed', 5, 1],
  ['items', 'changed', 1, 1],
  ['items', 'added', 1, 5],
  ['items', 'removed', 5, 1],
])('the cost of undoing %s that were %s is linear', async ([shape, , before, after]) => {
  const [few, many] = await Promise.all(
    [20, 200].map((size) => touchesToUndo(shape, size * before, size * after)),
  );
  expect(many).toBeLessThan(few * 11);
});
