import fc from 'fast-check';

const TRICKY = [
  ...'yes No on ~ null 0644 0o7 1e3 1_0 .5 .inf 0x1F - -- --- ... << = 12:30 2024-01-15'.split(' '),
  ...' :#-?,[]{}&*!|>\'"%@`\\\n\n\t\ra\0\x7f\x85\xa0\u2028\ufeff\ufffdé😀',
];

const text = fc.oneof(
  { weight: 4, arbitrary: fc.string({ unit: fc.constantFrom(...TRICKY), maxLength: 6 }) },
  { weight: 1, arbitrary: fc.string({ unit: 'binary' }) },
);

const scalar = fc.oneof(
  { weight: 6, arbitrary: text },
  fc.constantFrom(null, true, false),
  fc.maxSafeInteger(),
  fc.double({ noNaN: true, min: -1e15, max: 1e15 }).map((value) => value + 0),
  fc.bigInt(2n ** 53n, 2n ** 63n - 1n),
);

/** Values that an object can hold, rich in the texts that YAML would take for something else. */
export const jsonValue = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    scalar,
    fc.array(tie('value'), { maxLength: 4 }),
    fc.dictionary(text, tie('value'), { maxKeys: 4, noNullPrototype: true }),
  ),
})).value;
