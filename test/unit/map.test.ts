// What the map draws, from literal objects and their verdicts.
import { expect, test } from 'vitest';
import { mapOf } from '../../src/ops';
import { lookupOf, ownedBy, stored } from '../support/literal-lookup';
import { ingress, pod, service, workload } from '../support/manifests';

const READY = { health: { state: 'ready', reason: 'Ready' } };
const fault = (alert) => ({ health: { state: 'failed', reason: `It has a ${alert}` }, alert });
const container = { ports: [{ name: 'http', containerPort: 8080 }] };
const web = (options = {}) => stored(workload('StatefulSet', 'web', { container, ...options }));
const replica = (name) => stored(pod(name, { container, labels: { app: 'web' } }), ownedBy(web()));
const forwarding = (targetPort) => stored(service('web', { ports: [{ port: 80, targetPort }] }));
const routing = (name, port) =>
  stored({ ...ingress('door', name), spec: { defaultBackend: { service: { name, port } } } });

/** `verdicts` are by `Kind name`, and the rest are ready. */
function draw(objects, verdicts = {}, how = {}) {
  const judge = ({ kind, metadata }) => verdicts[`${kind} ${metadata.name}`] ?? READY;
  const { boxes, edges } = mapOf('shop', lookupOf(objects, how), judge);
  const kindOf = (wanted) => boxes.find(({ id }) => id === wanted).kind;
  const said = edges.map(({ from, to, ports, fault }) =>
    [`${kindOf(from)} > ${kindOf(to)}`, ports.join(), fault?.headline].filter(Boolean).join(' | '),
  );
  return { boxes, edges: said };
}

test('a sound route has its ports on the edges, and no fault', () => {
  const objects = [routing('web', { number: 80 }), forwarding('http'), web(), replica('web-0')];
  expect(draw(objects).edges.sort()).toEqual([
    'Ingress > Service | 80',
    'Service > StatefulSet | 80 → http',
    'StatefulSet > Pod',
  ]);
});

test.for([
  ['gone', { number: 80 }, ['Ingress > Service | 80 | missing']],
  ['web', { number: 81 }, ['Ingress > Service | 81 | no port 81']],
  ['redirect', { name: 'use-annotation' }, []],
] as const)('an Ingress to %s at %o', ([name, port, edges]) => {
  expect(draw([routing(name, port), forwarding(80)]).edges).toEqual(edges);
});

test('a target port is broken only if it is a name that no pod has', () => {
  const edgesTo = (port) =>
    draw([forwarding(port), web(), replica('web-0')], { 'Service web': fault('fault') }).edges;
  expect(edgesTo('htttp')).toContain('Service > StatefulSet | 80 → htttp | no port htttp');
  expect(edgesTo('http')).toContain('Service > StatefulSet | 80 → http');
  expect(edgesTo(9090)).toContain('Service > StatefulSet | 80 → 9090');
});

test('a Service that selects nothing leads to an empty box, unless its verdict is ready', () => {
  const { boxes, edges } = draw([forwarding(80)], { 'Service web': fault('selects nothing') });
  expect(edges).toEqual(['Service > Pod | 80 | no pods']);
  expect(boxes[1]).toMatchObject({ label: 'app=web', isMissing: true, members: [] });
  expect(draw([forwarding(80)]).edges).toEqual([]);
});

test('a reference to what is missing is broken, unless it is optional', () => {
  const volumes = [
    { configMap: { name: 'a' } },
    { secret: { secretName: 'b', optional: true } },
    { persistentVolumeClaim: { claimName: 'c' } },
  ];
  expect(draw([web({ spec: { volumes } })]).edges).toEqual([
    'StatefulSet > ConfigMap | missing',
    'StatefulSet > PersistentVolumeClaim | missing',
  ]);
});

test('replicas fold by their verdict, whatever their own status says', () => {
  const pods = ['web-0', 'web-1', 'web-2', 'web-3'].map(replica);
  const verdicts = { 'Pod web-2': fault('crash loop'), 'Pod web-3': fault('node lost') };
  const { boxes } = draw([web(), ...pods], verdicts);
  expect(boxes.filter(({ kind }) => kind === 'Pod')).toMatchObject([
    { label: '2 × Pod', health: { state: 'ready' } },
    { label: 'web-2', headline: 'crash loop', health: { reason: 'It has a crash loop' } },
    { label: 'web-3', headline: 'node lost' },
  ]);
});

test('no box is ready while the answer is stale, and a fault stays in sight', () => {
  const { boxes } = draw([web(), replica('web-0')], { 'Pod web-0': fault('x') }, { isStale: true });
  expect(boxes.map(({ health }) => health.state)).toEqual(['unknown', 'failed']);
});
