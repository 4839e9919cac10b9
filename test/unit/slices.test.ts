import { expect, test } from 'vitest';
import { mapInSlices, toPlainJson } from '../../src/ops/model';

test('a long map lets other work run, and keeps its order', async () => {
  let interrupted = false;
  setImmediate(() => (interrupted = true));
  const seen = await mapInSlices(['a', 'b'], (item, index) => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 15);
    return [item, index, interrupted];
  });
  expect(seen).toEqual([
    ['a', 0, false],
    ['b', 1, true],
  ]);
});

test('plain JSON is a copy, and keeps a key named __proto__ as a key', () => {
  const original = JSON.parse('{"data":{"__proto__":{"a":1}}}');
  const plain = toPlainJson({ ...original, gone: undefined });
  expect(JSON.stringify(plain)).toBe('{"data":{"__proto__":{"a":1}}}');
  expect(Object.keys(plain)).toEqual(['data']);
  expect(plain.data).not.toBe(original.data);
});
