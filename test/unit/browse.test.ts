import { describe, expect, it } from 'vitest';
import {
  CRON_JOB,
  JOB,
  lastingCell,
  parseSearch,
  pluralTitle,
  POD,
  rankMatches,
  rowView,
  summarise,
} from '../../src/ops';
import { matchResource, resourcePath } from '../../src/ops/cluster';

const resource = (apiVersion, kind, plural, shortNames = []) => ({
  apiVersion,
  group: apiVersion.includes('/') ? apiVersion.split('/')[0] : '',
  kind,
  plural,
  singular: kind.toLowerCase(),
  shortNames,
  namespaced: true,
  verbs: [],
  subresources: [],
});
const statefulSets = resource('apps/v1', 'StatefulSet', 'statefulsets', ['sts']);
const custom = resource('example.com/v1', 'StatefulSet', 'statefulsets');
const kinds = [statefulSets, custom];

describe('kinds', () => {
  it.each([
    'StatefulSet',
    'statefulsets',
    'stateful_set',
    'sts',
    'statefulsets.apps',
    'statefulsets.v1.apps',
  ])('%s is a StatefulSet', (text) => {
    expect(matchResource(kinds, text)).toBe(statefulSets);
  });

  it('a group tells namesakes apart', () => {
    expect(matchResource(kinds, 'statefulsets.example.com')).toBe(custom);
    expect(matchResource(kinds, 'statefulsets.batch')).toBeUndefined();
  });

  it.each([
    ['NetworkPolicy', 'networkpolicies', 'NetworkPolicies'],
    ['Ingress', 'ingresses', 'Ingresses'],
    ['Endpoints', 'endpoints', 'Endpoints'],
    ['CSIDriver', 'csidrivers', 'CSIDrivers'],
    ['PodMetrics', 'pods', 'PodMetrics'],
  ])('%s is titled by its plural', (kind, plural, title) => {
    expect(pluralTitle({ kind, plural })).toBe(title);
  });
});

describe('paths', () => {
  it('keep a name as one segment', () => {
    expect(resourcePath(statefulSets, { namespace: 'shop', name: 'a b?c#d' })).toBe(
      '/apis/apps/v1/namespaces/shop/statefulsets/a%20b%3Fc%23d',
    );
  });

  it.each(['', '.', '..', 'a/b', '%2e%2e'])(
    'refuse the name %j, which would address something else',
    (name) => {
      expect(() => resourcePath(statefulSets, { namespace: 'shop', name })).toThrow(
        /not a valid name/,
      );
    },
  );
});

describe('searching', () => {
  it.each([
    ['web', { name: 'web' }],
    ['sts/web', { resource: statefulSets, name: 'web' }],
    ['shop/web', { namespace: 'shop', name: 'web' }],
    ['sts/shop/', { resource: statefulSets, namespace: 'shop', name: '' }],
  ])('reads %s', (text, search) => {
    expect(parseSearch(text, kinds)).toEqual(search);
  });

  it('puts the exact name first', () => {
    const names = ['old-web', 'db', 'web-2', 'web'];
    expect(rankMatches(names, (name) => ({ name }), { name: 'web' })).toEqual([
      'web',
      'web-2',
      'old-web',
    ]);
  });
});

describe('a row says nothing that time alone makes wrong', () => {
  const summaryOf = (type, object, cells) => {
    const columnDefinitions = Object.keys(cells).map((name) => ({
      name,
      type: name === 'Renewed' ? 'date' : 'string',
    }));
    const rows = [{ cells: Object.values(cells), object: { metadata: { name: 'a' }, ...object } }];
    return summarise(rowView.reader(type).page({ columnDefinitions, rows })[0]);
  };
  const complete = { status: { conditions: [{ type: 'Complete', status: 'True' }] } };
  const time = new Date(2026, 0, 2, 3, 4).toISOString();
  const ranAt = { status: { lastScheduleTime: time, lastSuccessfulTime: time } };

  it.each([
    [POD, {}, { Status: 'Running', Restarts: '2 (5m ago)', Age: '1h' }, 'Running · restarts 2'],
    [JOB, {}, { Status: 'Running', Duration: '3s' }, 'Running'],
    [JOB, complete, { Status: 'Complete', Duration: '3s' }, 'Complete · duration 3s'],
    [
      CRON_JOB,
      ranAt,
      { Schedule: '4 3 * * *', 'Last Schedule': '1s' },
      '4 3 * * * · last run 2026-01-02 03:04',
    ],
    [custom, {}, { Size: '3', Renewed: '5s' }, 'size 3'],
  ])('$kind', (type, object, cells, expected) => {
    expect(summaryOf(type, object, cells)).toBe(expected);
  });
});

it("a Job's duration sorts by its length, not by its text", () => {
  const columnDefinitions = [{ name: 'Duration', type: 'string' }];
  const status = { conditions: [{ type: 'Complete', status: 'True' }] };
  const rows = ['9s', '2m3s'].map((cell) => ({
    cells: [cell],
    object: { metadata: { name: cell }, status },
  }));
  const read = rowView.reader(JOB).page({ columnDefinitions, rows });
  expect(read.map((row) => lastingCell(row, 0))).toEqual([
    { text: '9s', value: 9 },
    { text: '2m3s', value: 123 },
  ]);
});
