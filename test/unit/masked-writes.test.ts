import { expect, test } from 'vitest';
import type { Authored } from '../../src/ops/commit/masked/fields';
import { refuseUnmasking } from '../../src/ops/commit/masked/unmasking';
import { refuseWrittenMasks } from '../../src/ops/commit/masked/written-masks';

const env = [
  { name: 'DB_PASSWORD', value: 'made-up' },
  { name: 'LOG_LEVEL', value: 'info' },
];
const spec = {
  env,
  args: ['--requirepass', 'made-up', '-v'],
  note: 'use "ghp_madeupmadeupmadeup x"',
};
const before = { apiVersion: 'v1', kind: 'App', metadata: { name: 'a' }, spec };
const ref = { apiVersion: 'v1', kind: 'App', name: 'a' };
const patching = (patch) => ({ type: 'patch', ref, before, patch }) as unknown as Authored;
const at = (op: string, path: string, value?: unknown) => ({ op, path: `/spec/${path}`, value });
const entry = { name: 'A', value: 'b' };

test.each([
  [at('replace', 'env/1/value', 'debug')],
  [at('add', 'env/-', entry)],
  [at('test', 'env/1/name', 'LOG_LEVEL'), at('remove', 'env/1')],
  [at('add', 'args/-', '--other')],
  [{ ...at('copy', 'level'), from: '/spec/env/1/value' }],
  [at('add', 'env/0', entry), at('replace', 'env/0/value', 'c')],
])('a JSON patch may %j', (...operations) => refuseUnmasking(patching(operations)));

test.each([
  [at('add', 'env/0', entry), at('test', 'env/1/value', 'guess')],
  [at('add', 'env/0', entry), at('replace', 'env/1/name', 'B')],
  [at('add', 'env/0/key', 'password'), at('replace', 'env/0/name', 'B')],
  [at('test', 'env/-2/value', 'guess')],
  [at('test', 'env/00/value', 'guess')],
  [{ ...at('move', 'env/0'), from: '/spec/env/1' }, at('test', 'env/1/value', 'guess')],
  [{ ...at('copy', 'password'), from: '/spec/args/1' }],
  [at('add', 'args/1', 'between')],
  [at('remove', 'args/0')],
  [at('replace', 'args/1', 'guess')],
  [at('add', 'env', [])],
])('a JSON patch may not %j', (...operations) => {
  expect(() => refuseUnmasking(patching(operations))).toThrow('could reveal');
});

const writing = (note: string) => () => refuseWrittenMasks(patching({ spec: { note } }));

test.each(['echo "*** starting ***"', 'a ***bold*** word', '# *** Notes ***\n*** WARNING: slow'])(
  '%j is no mask',
  (text) => expect(writing(text)).not.toThrow(),
);

test.each([
  ...['***', 'password: ***', 'db://a:***@b,db://c:***@d', 'UPSTREAM=***', 'session *** ended'],
  ...['a=*** b=***', 'mysql -p*** shop', 'key: |\n  ***\n', 'use "*** x"', '*** using *** ***'],
])('%j has a mask', (text) => expect(writing(text)).toThrow('would get the mask'));
