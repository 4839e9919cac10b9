import { describe, expect, test } from 'vitest';
import { allowedOn, askAccess, deniedAbilities, readAccessRules } from '../../src/ops';
import {
  eventually,
  kubeconfigText,
  limitedUser,
  startRelay,
  tempFile,
  useNamespace,
} from '../support';
import { clusterFor, signal, useCluster } from '../support/ops';

const ns = useNamespace('access');
const admin = useCluster();
const kind = (name) => admin.cluster.discovery.resolve(name, undefined, signal);

async function limited(context) {
  const user = await limitedUser(ns.name, [
    { apiGroups: [''], resources: ['pods', 'pods/log'], verbs: ['get', 'list'] },
    { apiGroups: [''], resources: ['pods/exec'], verbs: ['create'], resourceNames: ['shell'] },
    { apiGroups: ['apps'], resources: ['deployments'], verbs: ['*'], resourceNames: ['web'] },
    { resources: ['*/scale'], verbs: ['patch'] },
  ]);
  const cluster = await clusterFor(context, { kubeconfig: user.kubeconfig });
  const rules = await eventually(async () => {
    const read = await readAccessRules(cluster, ns.name, signal);
    return read.rules.some(({ resources }) => resources?.includes('*/scale')) && read;
  });
  return { user, cluster, rules };
}

describe.concurrent('permissions', () => {
  test('an answer is that of kubectl auth can-i', async (context) => {
    const { user, cluster } = await limited(context);
    const questions = [
      ['get', 'pods', undefined, 'log'],
      ['delete', 'pods'],
      ['create', 'pods', 'shell', 'exec'],
      ['create', 'pods', 'other', 'exec'],
      ['patch', 'deployments', 'web'],
      ['patch', 'deployments'],
    ];
    const answers = [];
    for (const [verb, plural, name, subresource] of questions) {
      const question = { verb, resource: await kind(plural), name, subresource };
      const answer = await askAccess(cluster, { ...question, namespace: ns.name }, signal);
      const object = [plural, name].filter(Boolean).join('/');
      const flags = [`--as=${user.username}`, `--subresource=${subresource ?? ''}`];
      const judged = await ns
        .kubectl('auth', 'can-i', verb, object, ...flags)
        .catch((e) => e.stdout);
      expect(answer.allowed).toBe(judged.startsWith('yes'));
      expect(answer.reason).toContain(answer.allowed ? user.name : 'No rule');
      answers.push(answer.allowed);
    }
    expect(answers).toEqual([true, false, true, false, true, false]);
  });

  test('a row is denied what no rule allows, by kind, subresource and name', async (context) => {
    const { rules } = await limited(context);
    const [pod, deployment] = [await kind('Pod'), await kind('Deployment')];
    const own = ['get', 'patch', 'delete', 'scale', 'logs', 'exec', 'forward'];
    const denied = (resource, name, given = rules) =>
      deniedAbilities(given, resource, name).filter((each) => own.includes(each));
    expect(denied(pod, 'shell')).toEqual(['patch', 'delete', 'forward']);
    expect(denied(pod, 'other')).toEqual(['patch', 'delete', 'exec', 'forward']);
    expect(denied(deployment, 'web')).toEqual(['forward']);
    expect(denied(deployment, 'api')).toEqual(['get', 'patch', 'delete', 'forward']);
    expect(denied(pod, 'other', { ...rules, doubt: 'a webhook' })).toEqual([]);

    expect(allowedOn(rules, pod)).toEqual(['get', 'list', 'logs', 'exec (only shell)']);
    expect(allowedOn(rules, await kind('StatefulSet'))).toEqual(['scale']);
    expect(allowedOn(rules, await kind('Secret'))).toEqual([]);
  });

  async function podAbilities(context, given, version = undefined) {
    const user = await limitedUser(ns.name, given);
    const relay = await startRelay(context);
    if (version) relay.inject({ status: 200, body: { gitVersion: version } }, { url: '/version' });
    const server = { server: relay.server, 'certificate-authority': relay.caCert };
    const kubeconfig = tempFile(
      'kubeconfig',
      kubeconfigText('relay', server, { token: user.token }),
    );
    const cluster = await clusterFor(context, { kubeconfig });
    const rules = await eventually(async () => {
      const read = await readAccessRules(cluster, ns.name, signal);
      return read.rules.some(({ resources }) => resources?.[0].startsWith('pods/')) && read;
    });
    const pod = await kind('Pod');
    const denied = deniedAbilities(rules, pod, 'web');
    const offered = ['exec', 'forward', 'debug'].filter((each) => !denied.includes(each));
    expect(allowedOn(rules, pod)).toEqual(offered);
    return offered;
  }

  test('Debug is offered only to a role that may also attach and exec', async (context) => {
    const patch = { resources: ['pods/ephemeralcontainers'], verbs: ['patch'] };
    const withCreate = (...resources) =>
      podAbilities(context, [patch, { resources, verbs: ['create'] }]);
    expect(await withCreate('pods/attach')).toEqual([]);
    expect(await withCreate('pods/exec')).toEqual(['exec']);
    expect(await withCreate('pods/attach', 'pods/exec')).toEqual(['exec', 'debug']);
  });

  test('`get` alone is offered a terminal and a forward only before Kubernetes 1.35', async (context) => {
    const rules = [{ resources: ['pods/exec', 'pods/portforward'], verbs: ['get'] }];
    expect(await podAbilities(context, rules, 'v1.34.3')).toEqual(['exec', 'forward']);
    expect(await podAbilities(context, rules, 'v1.35.0-eks-1')).toEqual([]);
  });

  test('an administrator is denied nothing', async () => {
    const rules = await readAccessRules(admin.cluster, ns.name, signal);
    expect(deniedAbilities(rules, await kind('Node'), 'any')).toEqual([]);
  });
});
