import { describe, expect, it } from 'vitest';
import { age, maskSecret, withDeadline, withoutServerFields, delay } from '../../src/ops';
import { formatSelector, hideValues, LAST_APPLIED, matchesSelector } from '../../src/ops/model';

it('withoutServerFields starts as a manifest does, whatever order it was given', () => {
  const object = {
    kind: 'K',
    data: {},
    apiVersion: 'v1',
    metadata: { name: 'a', uid: 'u' },
    status: {},
  };
  expect(JSON.stringify(withoutServerFields(object))).toBe(
    '{"apiVersion":"v1","kind":"K","metadata":{"name":"a"},"data":{}}',
  );
});

describe('maskSecret', () => {
  const secret = (data) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 's', annotations: { [LAST_APPLIED]: JSON.stringify(data) } },
    data,
  });

  it('hides every copy of a value, and marks the keys that changed', () => {
    const masked = maskSecret(
      secret({ same: 'c2FtZQ==', other: 'bmV3' }),
      secret({ same: 'c2FtZQ==', other: 'b2xk' }),
    );
    expect(masked.data).toEqual({ same: '***', other: '*** (changed)' });
    expect(JSON.stringify(masked)).not.toMatch(/c2FtZQ|bmV3/);
  });

  it("leaves another group's Secret kind alone", () => {
    const custom = { ...secret({ a: 'b' }), apiVersion: 'example.com/v1' };
    expect(maskSecret(custom)).toBe(custom);
  });
});

describe('label selectors', () => {
  const selector = {
    matchLabels: { app: 'web' },
    matchExpressions: [
      { key: 'tier', operator: 'NotIn', values: ['db', 'cache'] },
      { key: 'canary', operator: 'DoesNotExist' },
    ],
  };

  it('prints as a query', () => {
    expect(formatSelector(selector)).toBe('app=web,tier notin (db,cache),!canary');
  });

  it.each([
    [{ app: 'web' }, true],
    [{ app: 'web', tier: 'db' }, false],
    [{ app: 'web', canary: '' }, false],
    [{}, false],
  ])('matches %j: %s', (labels, expected) => {
    expect(matchesSelector(selector, labels)).toBe(expected);
  });
});

it.each([
  [119, '119s'],
  [120, '2m'],
  [47 * 3600, '47h'],
  [3 * 86_400, '3d'],
])('an age of %d s reads %s', (seconds, text) => {
  expect(age(new Date(0).toISOString(), seconds * 1000)).toBe(text);
});

it('a deadline longer than a timer can hold does not fire at once', async () => {
  const work = (signal) => delay(5, signal).then(() => 'done');
  await expect(
    withDeadline(1e9, () => new Error('late'), new AbortController().signal, work),
  ).resolves.toBe('done');
});

it('hideValues takes out whole values, also escaped, and a short one only in quotes', () => {
  const values = ['https://login.example.com/token', 'a"b-secret', 'ab', '', undefined];
  const hidden = (text) => hideValues(text, values);
  expect(hidden('POST https://login.example.com/token failed')).toBe('POST *** failed');
  expect(hidden('Open https://login.example.com/device')).toBe(
    'Open https://login.example.com/device',
  );
  expect(hidden('{"key":"a\\"b-secret"} a"b-secret')).toBe('{"key":"***"} ***');
  expect(hidden('unable to use "ab"')).toBe('unable to use "***"');
});
