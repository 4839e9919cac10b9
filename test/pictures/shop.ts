// What the pictures show: the examples, and enough around them to look like a real namespace.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { EXAMPLES } from '../../scripts/sandbox/examples';
import { tempFolder } from '../support/files';
import { kubectlWith } from '../support/kubectl';
import {
  claim,
  configMap,
  deployment,
  ingress,
  NEXT_IMAGE,
  secret,
  service,
  workload,
} from '../support/manifests';
import { quota, tlsSecret } from '../support/risks';

export const CLUSTER = 'staging';
export const kubectl = kubectlWith('--namespace=shop');

export const example = (path: string) => readFileSync(join(EXAMPLES, path), 'utf8');
const place = (namespace: string, more = {}) => ({ cluster: CLUSTER, namespace, ...more });
const VOLUME = { storageClassName: '', accessModes: ['ReadWriteOnce'] };

/** Laid over a copy of `examples`. */
export const FILES = {
  '.vscode/settings.json': JSON.stringify({
    'kubeops.applications': {
      shop: { source: 'k8s', environments: { staging: place('shop') } },
      mailer: { source: 'broken', environments: { staging: place('shop') } },
      board: {
        source: 'board/manifests',
        environments: { staging: place('board', { variables: 'board/dev.yaml' }) },
      },
      greeter: { source: 'greeter', environments: { staging: place('shop') } },
    },
  }),
  '.vscode/launch.json': example('.vscode/launch.json').replace('kubeops-sandbox', CLUSTER),
  'k8s/web.yaml': example('k8s/web.yaml').replace('replicas: 2', 'replicas: 3'),
  'k8s/flags.yaml': stringify(configMap('legacy-flags', { newCart: 'false' })),
  'k8s/db.yaml': stringify(secret('db', { password: 'only-an-example' })),
  'k8s/uploads.yaml': stringify(claim('uploads', { ...VOLUME, volumeName: 'uploads' })),
  'board/manifests/banner.yaml': stringify(configMap('summer-sale', { discount: '20%' })),
};

function app(name: string, cpu: string, memory: string, more = {}) {
  const resources = { requests: { cpu, memory }, limits: { memory } };
  return { name, resources, ...more };
}

function uploadsVolume() {
  const path = tempFolder({
    'invoices/2026.csv': '',
    'products/teapot.jpg': '',
    'thumbnails/teapot.jpg': '',
    'backup.sql': 'x'.repeat(3_400_000),
    'catalogue.json': 'x'.repeat(182_000),
    'import.log': 'x'.repeat(12_000),
  });
  return {
    apiVersion: 'v1',
    kind: 'PersistentVolume',
    metadata: { name: 'uploads' },
    spec: { ...VOLUME, capacity: { storage: '1Gi' }, hostPath: { path } },
  };
}

function permissions() {
  const rbac = (kind, name, content) => ({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind,
    metadata: { name },
    ...content,
  });
  const rules = [
    { apiGroups: ['apps'], resources: ['deployments'], verbs: ['get', 'list', 'patch'] },
    { apiGroups: [''], resources: ['pods', 'pods/log'], verbs: ['get', 'list', 'watch'] },
  ];
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'ci' } },
    rbac('Role', 'deployer', { rules }),
    rbac('RoleBinding', 'ci-deploys', {
      roleRef: { kind: 'Role', name: 'deployer' },
      subjects: [{ kind: 'ServiceAccount', name: 'ci' }],
    }),
  ];
}

export async function openShop(): Promise<void> {
  const door = ingress('shop', 'web');
  const envFrom = [{ configMapRef: { name: 'cart-settings' } }];
  await kubectl.create([
    uploadsVolume(),
    ...permissions(),
    configMap('cart-settings', { CURRENCY: 'EUR' }),
    // The sandbox has no DNS, of which its kubelets would warn in the timeline.
    deployment('cart', {
      container: app('cart', '200m', '1Gi', { envFrom }),
      spec: { dnsPolicy: 'Default' },
    }),
    deployment('checkout', {
      script:
        'echo "INFO connecting to db:5432"; echo "ERROR password authentication failed"; exit 1',
      container: app('checkout', '300m', '2Gi'),
    }),
    workload('StatefulSet', 'db', { container: app('db', '500m', '6Gi') }, { replicas: 2 }),
    service('cart'),
    tlsSecret('shop', 5),
    { ...door, spec: { ...door.spec, tls: [{ secretName: 'shop' }] } },
  ]);
  // As an ingress controller would.
  const status = { loadBalancer: { ingress: [{ hostname: 'shop.example.test' }] } };
  await kubectl(
    'patch',
    'ingress/shop',
    '--subresource=status',
    '--patch',
    JSON.stringify({ status }),
  );
  for (const name of ['cart', 'hello']) await kubectl.ready(`deployment/${name}`);
}

/** Gives the timeline, the history and the overview something to tell. */
export async function makeHistory(): Promise<void> {
  await kubectl('set', 'env', 'deployment/cart', 'LOG_LEVEL=debug');
  await kubectl.ready('deployment/cart');
  await kubectl('scale', 'deployment/cart', '--replicas=2');
  await kubectl('set', 'image', 'deployment/cart', `*=${NEXT_IMAGE}`, '--field-manager=ci');
  await kubectl.ready('deployment/cart');
  await kubectl('delete', 'configmap/cart-settings');
  await kubectl('patch', 'configmap/hello', '--patch={"data":{"GREETING":"Welcome"}}');
  await kubectl.create(quota('storage', { persistentvolumeclaims: '1' }));
}
