import { describe, expect, test } from 'vitest';
import { CRON_JOB, DEPLOYMENT, JOB } from '../../src/ops';
import { podNamePattern, suggestResources } from '../../src/ops/metrics';
import { DAEMON_SET, STATEFUL_SET } from '../../src/ops/model';
import { describePrometheus, parsePrometheus } from '../../src/ops/connection/settings/prometheus';

const MI = 2 ** 20;
const long = (length) => 'a'.repeat(length);

test.for([
  [
    DEPLOYMENT,
    'web',
    'web-7d9c6b5f48-x7k2p',
    ['web-admin-7d9c6b5f48-x7k2p', 'web-db-x7k2p', 'web-0'],
  ],
  [DEPLOYMENT, 'a.b', 'a.b-7d9c6b5f48-x7k2p', ['a-b-7d9c6b5f48-x7k2p']],
  [DEPLOYMENT, long(52), `${long(52)}-7d9c6x7k2p`, [`${long(52)}-adminx7k2p`]],
  [DEPLOYMENT, long(60), `${long(58)}x7k2p`, [`${long(57)}-x7k2p`]],
  [STATEFUL_SET, 'db', 'db-12', ['db-admin-0', 'db-1-0']],
  [DAEMON_SET, 'web', 'web-x7k2p', ['web-admin', 'web-admin-x7k2p']],
  [JOB, 'sum', 'sum-3-x7k2p', ['sum-29123456-x7k2p']],
  [CRON_JOB, 'sum', 'sum-29123456-x7k2p', ['sum-all-29123456-x7k2p']],
])('the pods of %o %s include %s', ([type, name, own, others]) => {
  const pattern = new RegExp(`^${podNamePattern({ ...type, name })}$`);
  expect([own, ...others].filter((pod) => pattern.test(pod))).toEqual([own]);
});

describe('a suggestion', () => {
  const series = (metric, length, valueAt, container = 'main') => ({
    ...{ metric, container, pod: '' },
    points: Array.from({ length }, (_, index) => [index * 300, valueAt(index)]),
  });
  const history = (length) => [
    series('cpu', length, (index) => (index + 1) / 1000),
    series('memory', length, (index) => (index === 7 ? 200 : 50) * MI),
    series('memory', length, () => 900 * MI, 'sidecar'),
  ];
  const suggest = (limits, wasOutOfMemory = false, length = 400) =>
    suggestResources({ name: 'main', resources: { limits } }, history(length), { wasOutOfMemory });

  test('is the 95th percentile of CPU, and the peak of memory plus 15%', () =>
    expect(suggest({ memory: '1Gi' })).toMatchObject({
      requests: { cpu: '380m', memory: '230Mi' },
      limits: { memory: '230Mi' },
    }));
  test('goes past a limit that was hit', () =>
    expect(suggest({ memory: '256Mi' }, true).limits).toEqual({ memory: '320Mi' }));
  test('requests no more CPU than the limit', () =>
    expect(suggest({ cpu: '250m' }).requests.cpu).toBe('250m'));
  test('needs a day of history', () => expect(suggest({}, false, 287)).toBeUndefined());
});

test.for(['monitoring/prometheus', 'a/b:80/../../../secrets', 'a/b:80/x?y', 'ftp://a', true])(
  'the setting cannot be %s',
  (value) => expect(parsePrometheus(value)).toBeUndefined(),
);

test("a URL's login and query are never shown", () =>
  expect(describePrometheus(parsePrometheus('https://me:pw@example.test/prom/?key=k'))).toBe(
    'https://example.test/prom',
  ));
