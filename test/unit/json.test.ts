import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseJson, stringifyJson, toPlainJson } from '../../src/ops';

describe('exact JSON', () => {
  it('keeps 64-bit integers, and leaves digits in strings and fractions alone', () => {
    const text =
      '{"a":9223372036854775807,"b":[-9007199254740993],"c":"x:9007199254740993\\"","d":9007199254740991,"e":0.12345678901234568}';
    const value = parseJson(text);
    expect(value).toEqual({
      a: 9223372036854775807n,
      b: [-9007199254740993n],
      c: 'x:9007199254740993"',
      d: 9007199254740991,
      e: 0.12345678901234568,
    });
    expect(stringifyJson(value)).toBe(text);
  });

  it('reads back whatever it prints', () => {
    const int64 = fc.bigInt({ min: 2n ** 53n, max: 2n ** 63n - 1n });
    const values = fc.dictionary(
      fc.string(),
      fc.oneof(fc.string(), fc.integer(), int64, fc.array(int64)),
      { noNullPrototype: true },
    );
    fc.assert(
      fc.property(values, (value) => void expect(parseJson(stringifyJson(value))).toEqual(value)),
      { seed: 1 },
    );
  });

  it('gives callers strings in place of large integers', () => {
    expect(toPlainJson({ a: [9007199254740993n], b: undefined })).toStrictEqual({
      a: ['9007199254740993'],
    });
  });
});
