import { expect, test } from 'vitest';
import { mapInSlices, timeSlicer, toPlainJson } from '../../src/ops/model';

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

test('loops that run side by side share one slice', async () => {
  const pause = timeSlicer();
  const work = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 4);
  let [turn, timer] = [0, setImmediate(() => {})];
  const count = () => void (timer = setImmediate(() => (turn++, count())));
  count();
  const turns: number[] = [];
  const loop = async () => {
    while (turns.length < 60) {
      await pause();
      work();
      turns.push(turn);
    }
  };
  await Promise.all(Array.from({ length: 8 }, loop));
  clearImmediate(timer);
  const most = Math.max(...turns.map((each) => turns.filter((other) => other === each).length));
  expect(most).toBeLessThanOrEqual(16);
});
