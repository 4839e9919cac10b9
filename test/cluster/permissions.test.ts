// What RBAC gives to others, with the server's own answer as the judge.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { askAccess, grantsTo, holdersOf, readGrants, requesterOf } from '../../src/ops';
import { kubectl, limitedUser, uniqueName, useNamespace } from '../support';
import { signal, useClusters } from '../support/ops';

const ns = useNamespace('rbac');
const wide = uniqueName('rbac');
const account = (name) => `system:serviceaccount:${ns.name}:${name}`;
const words = (line) => line.split(' ');
const open = useClusters();
let cluster;

beforeAll(async () => {
  cluster = await open();
  const commands = [
    'role reader --verb=get,list --resource=pods,pods/log',
    'role one --verb=get,create --resource=configmaps --resource-name=mine',
    `rolebinding reads --role=reader --serviceaccount=${ns.name}:app --user=ann`,
    `rolebinding owns --role=one --group=system:serviceaccounts:${ns.name}`,
    'rolebinding dangling --role=gone --user=bob',
    `clusterrole ${wide} --verb=* --resource=deployments.apps/scale`,
    `clusterrolebinding ${wide} --clusterrole=${wide} --serviceaccount=${ns.name}:scaler`,
  ];
  await Promise.all(commands.map((line) => ns.kubectl('create', ...words(line))));
});
afterAll(() => kubectl('delete', 'clusterrole,clusterrolebinding', wide));

const core = (plural) => ({ group: '', plural });
const QUESTIONS = [
  { verb: 'get', resource: core('pods'), subresource: 'log' },
  { verb: 'create', resource: core('pods'), subresource: 'exec' },
  { verb: 'delete', resource: core('pods') },
  { verb: 'get', resource: core('configmaps') },
  { verb: 'get', resource: core('configmaps'), name: 'mine' },
  { verb: 'get', resource: core('configmaps'), name: 'other' },
  // A server-side apply creates an object under its name.
  { verb: 'create', resource: core('configmaps'), name: 'mine' },
  { verb: 'create', resource: core('configmaps') },
  { verb: 'patch', resource: { group: 'apps', plural: 'deployments' }, subresource: 'scale' },
];

test('the holders of a right are those whom the server allows, through the binding that it names', async () => {
  const grants = await readGrants(cluster, ns.name, signal);
  const allowedBy = [];
  for (const user of [account('app'), account('scaler'), 'ann', 'bob']) {
    const requester = requesterOf(user);
    for (const question of QUESTIONS) {
      const asked = { ...question, namespace: ns.name };
      const { allowed, reason } = await askAccess(cluster, asked, signal, requester);
      const holders = holdersOf(grantsTo(grants, requester), question);
      const [holder] = holders.filter(({ onlyNames }) => !onlyNames);
      expect(holder !== undefined, `${user} ${JSON.stringify(question)}`).toBe(allowed);
      if (!holder) continue;
      expect(reason).toContain(`${holder.binding.kind} "${holder.binding.name}`);
      allowedBy.push(holder.binding.name);
    }
  }
  expect(allowedBy).toEqual(['reads', 'owns', 'owns', 'owns', 'owns', wide, 'reads']);
  const judged = await ns.kubectl(
    ...words(`auth can-i get configmaps/mine --as=${account('app')}`),
  );
  expect(judged.trim()).toBe('yes');
});

test('a binding whose role is missing says so', async () => {
  const { grants } = grantsTo(await readGrants(cluster, ns.name, signal), requesterOf('bob'));
  expect(grants.find(({ binding }) => binding.name === 'dangling').rules).toBeNull();
});

test("a namespace's administrator gets an answer, and is told what was not read", async () => {
  const resources = ['roles', 'rolebindings', 'localsubjectaccessreviews'];
  const { kubeconfig } = await limitedUser(ns.name, [{ resources, verbs: ['list', 'create'] }]);
  const limited = await open({ kubeconfig });
  const question = { ...QUESTIONS[0], namespace: ns.name };
  expect(await askAccess(limited, question, signal, requesterOf('ann'))).toMatchObject({
    allowed: true,
  });
  const grants = await readGrants(limited, ns.name, signal);
  expect(grants.unread).toEqual(['ClusterRole', 'ClusterRoleBinding']);
  expect(holdersOf(grants, question).map(({ subject }) => subject.name)).toEqual(['ann', 'app']);
  await expect(readGrants(limited, 'default', signal)).rejects.toMatchObject({ code: 'Forbidden' });
});
