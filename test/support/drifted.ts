// Objects that someone has changed with kubectl since they were applied.
// `KUBEOPS_TEST_RECORD=1` makes the cluster test write them anew for the unit tier.
import { readFileSync, writeFileSync } from 'node:fs';
import { deployment, service } from './manifests';

const FILE = new URL('../recordings/drifted.jsonl', import.meta.url);
const POD = '/spec/template/spec';
const MAIN = `${POD}/containers/0`;

const idle = (container, spec = {}) => deployment('x', { replicas: 0, container, spec });
const mounting = (...mounts) =>
  idle(
    { volumeMounts: mounts.map((mount) => ({ name: 'v', ...mount })) },
    { volumes: [{ name: 'v', emptyDir: {} }] },
  );
const aliasing = (...hostAliases) => idle({}, { hostAliases });
const exposed = (port = {}) => service('x', { type: 'NodePort', ports: [{ port: 80, ...port }] });
const set = (path, value) => ({ op: path.endsWith('-') ? 'add' : 'replace', path, value });
const spread = { maxSkew: 1, topologyKey: 'zone', whenUnsatisfiable: 'DoNotSchedule' };
const device = idle(
  { volumeDevices: [{ name: 'v', devicePath: '/dev/a' }] },
  { volumes: [{ name: 'v', persistentVolumeClaim: { claimName: 'v' } }] },
);
const [DB, CACHE] = [
  { ip: '10.0.0.1', hostnames: ['db'] },
  { ip: '10.0.0.9', hostnames: ['cache'] },
];

const named = (cases) =>
  Object.entries(cases).map(([name, [object, ...patch]]) => ({
    name,
    manifest: { ...object, metadata: { name } },
    patch,
  }));

/** The key of one item was changed. */
export const REKEYED = named({
  port: [service('x', { ports: [{ name: 'http', port: 80 }] }), set('/spec/ports/0/port', 81)],
  exposed: [exposed(), set('/spec/ports/0/port', 81)],
  'container-port': [
    idle({ ports: [{ containerPort: 80 }] }),
    set(`${MAIN}/ports/0/containerPort`, 81),
  ],
  mount: [mounting({ mountPath: '/a' }), set(`${MAIN}/volumeMounts/0/mountPath`, '/b')],
  'second-mount': [
    mounting({ mountPath: '/a', subPath: 'a' }, { mountPath: '/b', subPath: 'b' }),
    set(`${MAIN}/volumeMounts/1/mountPath`, '/c'),
  ],
  device: [device, set(`${MAIN}/volumeDevices/0/devicePath`, '/dev/b')],
  alias: [aliasing(DB, CACHE), set(`${POD}/hostAliases/0/ip`, '10.0.0.2')],
  spread: [
    idle({}, { topologySpreadConstraints: [spread] }),
    set(`${POD}/topologySpreadConstraints/0/topologyKey`, 'rack'),
  ],
});

export const OTHERWISE_CHANGED = named({
  variable: [
    idle({ env: [{ name: 'A', value: '1' }] }),
    set(`${MAIN}/env/-`, { name: 'NEW', value: 'x' }),
  ],
  'renamed-variable': [idle({ env: [{ name: 'A', value: '1' }] }), set(`${MAIN}/env/0/name`, 'B')],
  'port-and-target': [
    service('x', { ports: [{ port: 80, targetPort: 80 }] }),
    set('/spec/ports/0', { port: 81, targetPort: 82 }),
  ],
  'second-port': [exposed({ name: 'a' }), set('/spec/ports/-', { name: 'b', port: 90 })],
  // The cluster gives out the lowest ports last.
  'chosen-node-port': [exposed(), set('/spec/ports/0/nodePort', 30031)],
  'mounted-again': [
    mounting({ mountPath: '/a' }),
    set(`${MAIN}/volumeMounts/-`, { name: 'v', mountPath: '/b' }),
  ],
  'other-file': [
    mounting({ mountPath: '/a', subPath: 'a' }),
    set(`${MAIN}/volumeMounts/0`, { name: 'v', mountPath: '/b', subPath: 'b' }),
  ],
  'other-alias': [aliasing(DB), set(`${POD}/hostAliases/0`, CACHE)],
});

export function recordDrifted(objects) {
  writeFileSync(FILE, objects.map((object) => `${JSON.stringify(object)}\n`).join(''));
}

export function recordedLive(name) {
  const lines = readFileSync(FILE, 'utf8').trim().split('\n');
  return lines.map((line) => JSON.parse(line)).find(({ metadata }) => metadata.name === name);
}
