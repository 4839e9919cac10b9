// What the timeline makes of literal objects.
import { expect, test } from 'vitest';
import { timelineOf } from '../../src/ops';
import { lookupOf, stored } from '../support/literal-lookup';
import { deployment, pod } from '../support/manifests';

const [CREATED, LATER] = ['2026-01-01T00:00:00Z', '2026-01-01T00:05:00Z'];
const entriesOf = (objects, options = {}) =>
  timelineOf('shop', { own: [], ...options }, lookupOf(objects));
const web = (...managedFields) =>
  stored(deployment('web', { replicas: 3 }), { creationTimestamp: CREATED, managedFields });

test('a scaling has its tool and no time, so no span of time leaves it out', () => {
  const scaled = (manager) => web({ manager, subresource: 'scale' });
  const entries = entriesOf([scaled('kubectl')], { sinceSeconds: 60 });
  expect(entries).toMatchObject([
    { summary: 'Scaled to 3 replicas', by: 'kubectl', group: 'change' },
  ]);
  expect(entries[0].time).toBeUndefined();
  expect(entriesOf([scaled('kube-controller-manager')], { sinceSeconds: 60 })).toEqual([]);
});

test.for([
  [{ running: {} }, false, ['Deleted, though Pod web still needs it']],
  [{ waiting: {} }, false, ['Deleted or never created, though Pod web needs it']],
  [{ running: {} }, true, []],
] as const)(
  'a missing ConfigMap of a container that is %o, optional: %s',
  ([state, optional, said]) => {
    const user = {
      ...stored(pod('web', { spec: { volumes: [{ configMap: { name: 'settings', optional } }] } })),
      status: { containerStatuses: [{ name: 'main', state }] },
    };
    expect(entriesOf([user]).map(({ summary }) => summary)).toEqual(said);
  },
);

test('a creation whose tool is not known says why', () => {
  const creation = (object) => entriesOf([object]).find(({ summary }) => summary === 'Created');
  expect(creation(web({ manager: 'helm', time: CREATED }))).toMatchObject({ by: 'helm' });
  expect(creation(web({ manager: 'helm', time: LATER })).whyNoTool).toMatch(/Later writes/);
  expect(creation(web()).whyNoTool).toMatch(/no managed fields/);
});

test.for([
  ['Normal', 'Pulled', 'The image is present', 'routine'],
  ['Normal', 'Killing', 'Stopping container main', 'routine'],
  ['Normal', 'Killing', 'Container main failed liveness probe, will be restarted', 'event'],
  ['Warning', 'Started', 'It started late', 'event'],
  ['Normal', 'Preempted', 'Preempted by another pod', 'event'],
])('the %s event %s, "%s", is in the group %s', ([type, reason, message, group]) => {
  const involvedObject = { kind: 'Pod', name: 'web' };
  const event = { apiVersion: 'v1', kind: 'Event', metadata: { name: 'e' }, lastTimestamp: LATER };
  expect(entriesOf([stored({ ...event, involvedObject, type, reason, message })])).toMatchObject([
    { group },
  ]);
});
