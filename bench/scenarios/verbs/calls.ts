import { IMAGES, NODES } from '../../../scripts/sandbox/layout';
import type { Shop } from './shop';

/** A command with its arguments, and the command line of a peer that does the same. */
export type Call = readonly [command: string, args: object, peer?: string, around?: Around];

interface Around {
  readonly before?: () => Promise<unknown>;
  readonly after?: () => Promise<unknown>;
}

/**
 * A round of calls, in an order in which each write changes something. Kube Ops and the peers each
 * take a whole round in turn, and `turn` is a number that no round has had before.
 */
export function callsOn({ namespace, source, environments, extras }: Shop, turn: number): Call[] {
  const target = (kind: string, name: string) => ({ kind, name, namespace });
  const api = target('Deployment', 'api');
  const shell = target('Pod', 'shell');
  const created = target('ConfigMap', 'created');
  const nightly = target('CronJob', 'nightly');
  const node = { kind: 'Node', name: NODES[0] };
  const release = { name: 'shop', namespace };
  const application = { application: namespace, environment: 'dev' };
  const image = `${IMAGES[0]}-${turn}`;
  const patch = JSON.stringify({ spec: { revisionHistoryLimit: 10 + turn } });
  const replicas = 1 + (turn % 2);
  const [first, second] = extras;
  return [
    ['ping', {}, 'kubectl version'],
    ['clusterInfo', {}, 'kubectl cluster-info'],
    ['checkConnection', {}],
    ['get', api, 'kubectl get deploy/api -o json'],
    ['list', { kind: 'pods', namespace }, 'kubectl get pods -o json'],
    ['diagnose', api, 'kubectl describe deploy/api'],
    ['related', api],
    ['timeline', api, 'kubectl events'],
    ['report', api],
    ['blame', api, 'kubectl get deploy/api -o yaml --show-managed-fields'],
    ['managedBy', api],
    ['history', api, 'kubectl rollout history deploy/api'],
    ['findProblems', { namespace }],
    ['findRisks', { namespace }],
    ['capacity', {}, 'kubectl describe nodes'],
    ['top', { namespace }, 'kubectl top pods'],
    ['usageHistory', api],
    ['waitFor', shell, 'kubectl wait pod/shell --for=condition=Ready'],
    ['logs', shell, 'kubectl logs shell'],
    ['exec', { ...shell, command: ['true'] }, 'kubectl exec shell -- true'],
    ['environment', shell, 'kubectl exec shell -- env'],
    ['copyEnvironment', shell],
    ['copyAsKubectl', api],
    ['runAction', { ...api, action: 'Echo' }],
    ['canI', { kind: 'pods', namespace, verb: 'get' }, 'kubectl auth can-i get pods'],
    ['whoCan', { kind: 'pods', namespace, verb: 'get' }],
    ['showPermissions', { namespace }, 'kubectl auth can-i --list'],
    [
      'scale',
      { ...target('ReplicaSet', 'idle'), replicas },
      `kubectl scale rs/idle --replicas=${replicas}`,
    ],
    ['restart', api, 'kubectl rollout restart deploy/api'],
    ['setImage', { ...api, image }, `kubectl set image deploy/api main=${image}`],
    ['rollback', api, 'kubectl rollout undo deploy/api'],
    [
      'setResources',
      { ...api, requests: { cpu: `${turn}m` } },
      `kubectl set resources deploy/api --requests=cpu=${turn}m`,
    ],
    ['pause', api, 'kubectl rollout pause deploy/api'],
    ['resume', api, 'kubectl rollout resume deploy/api'],
    ['patch', { ...api, patch }, `kubectl patch deploy/api -p ${patch}`],
    ['label', { ...api, set: { turn } }, `kubectl label deploy/api --overwrite turn=${turn}`],
    ['annotate', { ...api, set: { turn } }, `kubectl annotate deploy/api --overwrite turn=${turn}`],
    ['runNow', nightly, `kubectl create job nightly-${turn} --from=cronjob/nightly`],
    ['runAgain', target('Job', 'once')],
    ['create', { source: first, namespace }, `kubectl create -f ${first}`],
    ['replace', { source: second, namespace }, `kubectl replace -f ${second}`],
    ['deleteManifest', { source: second, namespace }, `kubectl delete -f ${second} --wait=false`],
    [
      'createConfigMap',
      { name: 'created', namespace, data: { a: 'b' } },
      'kubectl create configmap created --from-literal=a=b',
    ],
    ['delete', created, 'kubectl delete configmap/created'],
    [
      'createSecret',
      { name: `created-${turn}`, namespace, data: { a: 'b' } },
      `kubectl create secret generic created-${turn} --from-literal=a=b`,
    ],
    [
      'expose',
      { ...api, ports: '80', serviceName: `api-${turn}` },
      `kubectl expose deploy/api --port=80 --name=api-${turn}`,
    ],
    [
      'taint',
      { ...node, key: 'bench', effect: 'PreferNoSchedule' },
      `kubectl taint node ${node.name} bench:PreferNoSchedule`,
    ],
    ['untaint', { ...node, key: 'bench' }, `kubectl taint node ${node.name} bench-`],
    ['cordon', node, `kubectl cordon ${node.name}`],
    ['uncordon', node, `kubectl uncordon ${node.name}`],
    ['readManifest', { source }],
    ['checkDrift', { source, namespace: environments.dev.namespace }],
    ['listApplications', {}],
    ['diffApplication', application],
    ['compareEnvironments', { application: namespace, from: 'dev', to: 'prod' }],
    ['getRelease', release, 'helm get all shop'],
    ['releaseHistory', release, 'helm history shop'],
    ['rollbackRelease', release, 'helm rollback shop'],
    ['listChanges', {}],
  ];
}
