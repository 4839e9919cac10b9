// Things that work now and are about to break, each beside a healthy look-alike.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from './eventually';
import { tempFolder } from './files';
import { configMap, deployment, ingress, pod, secret, service } from './manifests';

/** A self-signed certificate for `<name>.example.test`. */
export function tlsSecret(name: string, days: number) {
  const folder = tempFolder({});
  const [crt, key] = [join(folder, 'tls.crt'), join(folder, 'tls.key')];
  const request = `req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -days ${days} -subj /CN=${name} -addext subjectAltName=DNS:${name}.example.test`;
  execFileSync('openssl', [...request.split(' '), '-out', crt, '-keyout', key], { stdio: 'pipe' });
  const data = { 'tls.crt': readFileSync(crt, 'utf8'), 'tls.key': readFileSync(key, 'utf8') };
  return { ...secret(name, data), type: 'kubernetes.io/tls' };
}

export function quota(name: string, hard: Record<string, string>) {
  return { apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name }, spec: { hard } };
}

export function pdb(app: string, spec: object) {
  const selector = { matchLabels: { app } };
  return {
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: { name: app },
    spec: { selector, ...spec },
  };
}

function tlsIngress(name: string, secretName: string) {
  const plain = ingress(name, 'web');
  return { ...plain, spec: { ...plain.spec, tls: [{ secretName }] } };
}

const requesting = (cpu: string, memory: string) => ({ resources: { requests: { cpu, memory } } });
const takesKey = (key: string) => ({
  name: key,
  valueFrom: { configMapKeyRef: { name: 'settings', key } },
});

/** Makes all but memory near its limit, and waits until the cluster reports each. */
export async function plantRisks({ kubectl }) {
  const volumes = [
    { name: 'settings', configMap: { name: 'settings' } },
    { name: 'extras', configMap: { name: 'extras', optional: true } },
  ];
  await kubectl.create([
    configMap('settings', { MODE: 'a', REGION: 'eu' }),
    configMap('pages', { index: 'hello' }),
    secret('opaque', { password: 'not-for-the-overview' }),
    tlsSecret('shop', 5),
    tlsSecret('lasting', 300),
    deployment('web', { container: { env: [takesKey('MODE')], ...requesting('30m', '16Mi') } }),
    deployment('calm', {
      container: {
        env: [takesKey('REGION')],
        volumeMounts: volumes.map(({ name }) => ({ name, mountPath: `/${name}` })),
        ...requesting('10m', '8Mi'),
      },
      spec: { volumes },
    }),
    pod('docs', {
      script: 'test -e /state/ran && exec sleep 86400; touch /state/ran; exit 1',
      container: {
        volumeMounts: ['pages', 'state'].map((name) => ({ name, mountPath: `/${name}` })),
      },
      spec: {
        volumes: [
          { name: 'pages', configMap: { name: 'pages' } },
          { name: 'state', emptyDir: {} },
        ],
      },
    }),
    service('web'),
    tlsIngress('front', 'gone'),
    tlsIngress('served', 'lasting'),
    tlsIngress('untyped', 'opaque'),
    pdb('web', { minAvailable: 1 }),
    pdb('calm', { maxUnavailable: 1 }),
    pdb('nobody', { minAvailable: 1 }),
    quota('objects', { services: '1' }),
    quota('roomy', { pods: '50', 'services.loadbalancers': '0' }),
  ]);
  const reached = (what: string, path: string) =>
    kubectl('wait', what, `--for=jsonpath=${path}`, '--timeout=90s');
  await Promise.all([
    reached('pdb/web', '{.status.currentHealthy}=1'),
    reached('pdb/calm', '{.status.disruptionsAllowed}=1'),
    reached('quota/objects', '{.status.used.services}=1'),
    reached('pod/docs', '{.status.containerStatuses[0].restartCount}=1').then(() =>
      kubectl.ready('pod/docs'),
    ),
  ]);
  // The cluster's times are whole seconds, and the change must come in a later one than the starts.
  const second = Math.floor(Date.now() / 1000);
  await eventually(() => Math.floor(Date.now() / 1000) > second);
  await kubectl('patch', 'configmap/settings', '--patch={"data":{"MODE":"b"}}');
  await kubectl('label', 'configmap/settings', 'team=shop');
  await kubectl('delete', 'configmap/pages');
}
