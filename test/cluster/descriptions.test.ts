import { beforeAll, describe, expect, test } from 'vitest';
import {
  definition,
  eventually,
  kubectl,
  limitedUser,
  NODES,
  startRelay,
  useNamespace,
} from '../support';
import { openDescription } from '../support/descriptions';
import { useClusters } from '../support/ops';
import { showcase } from '../support/showcase';

const ns = useNamespace('descriptions');
const open = useClusters();
const OBJECTS = showcase();
let cluster;
beforeAll(async () => {
  cluster = await open();
  await ns.kubectl.create(OBJECTS);
  await ns.kubectl.ready('deployment/web');
});

function opened(context, { apiVersion, kind, metadata: { namespace, name } }, on = cluster) {
  const view = openDescription(on, { apiVersion, kind, namespace, name });
  context.onTestFinished(view.dispose);
  return { ...view, shows: (pattern) => context.expect.poll(view.text).toMatch(pattern) };
}

const leavesOf = (value) =>
  typeof value === 'object' ? Object.values(value ?? {}).flatMap(leavesOf) : [String(value)];

/** The values in kubectl's text: its addresses, and each word that is a value in one of `objects`. */
function factsIn(described, objects) {
  const values = new Set(leavesOf(objects));
  const words = described
    .replace(/^Events:[^]*/m, '')
    .replace(/^ *[A-Z][\w\-() ]*:( |$)/gm, '')
    .split(/[\s,=[\]()]+|\/(?=TCP)/);
  const isFact = (word) => values.has(word) || /^[\d.]+:\d+$/.test(word);
  // Pages write times in the reader's zone, and say "yes" and "no" or leave out what is off.
  const isWorded = (word) => /^(\d{4}-\d\d-\d\dT.*|true|false|0|)$/.test(word);
  return [...new Set(words.filter((word) => isFact(word) && !isWorded(word)))];
}

describe.concurrent('a page has every value that kubectl describe has', () => {
  const first = async (kind) => (await ns.kubectl.list(kind, '--selector=app=web'))[0];
  const subjects = [
    ...OBJECTS.map(({ kind, metadata }) => [kind, () => ns.kubectl.get(kind, metadata.name)]),
    ['Pod', () => first('pods')],
    ['ReplicaSet', () => first('replicasets')],
    ['Namespace', () => kubectl.get('namespace', ns.name)],
    ['Node', () => kubectl.get('node', NODES[0])],
  ];
  test.for(subjects)('for %s', async ([kind, read], context) => {
    const object = await read();
    const view = opened(context, object);
    const related = await ns.kubectl.list('resourcequotas,limitranges,replicasets');
    await eventually(async () => {
      const described = await ns.kubectl('describe', kind, object.metadata.name);
      // Other tests' pods come and go on the node.
      const facts = factsIn(described.replace(/^Non-terminated[^]*/m, ''), [object, related]);
      expect(facts).toContain(object.metadata.name);
      expect(facts.filter((fact) => !view.text().includes(fact))).toEqual([]);
    }, 30);
  });
});

describe.concurrent('a page adds', () => {
  test("a certificate's names, issuer and dates, and no value of its Secret", async (context) => {
    const secret = await ns.kubectl.get('secret', 'shop-tls');
    const view = opened(context, secret);
    await view.shows(
      /Names: +shop\.example\.test\n +www\.example\.test\n +Issuer: +O=Shop, CN=Shop CA\n.*\n +Valid until: .*, in 29d/,
    );
    const sent = JSON.stringify(view.latest());
    for (const value of Object.values<string>(secret.data)) {
      expect(sent).not.toContain(value.slice(40, 80));
      expect(sent).not.toContain(atob(value).split('\n')[1]);
    }
  });

  test("a ServiceAccount's rules, also for a user with one namespace", async (context) => {
    const account = await ns.kubectl.get('serviceaccount', 'runner');
    const rules = /configmaps +settings +get .* reader +runner-reads\n +deployments\.apps +list/;
    const admin = opened(context, account);
    await admin.shows(rules);
    expect(admin.text()).not.toContain('Not checked');

    const user = await limitedUser(ns.name, [{ resources: ['*'], verbs: ['list', 'watch'] }]);
    const limited = opened(context, account, await open({ kubeconfig: user.kubeconfig }));
    await limited.shows(rules);
    await limited.shows(/Not checked: .*ClusterRoleBinding/);
  });

  test("a custom kind's printer columns and conditions", async (context) => {
    const group = `${ns.name}.test`;
    const additionalPrinterColumns = [
      { name: 'Engine', type: 'string', jsonPath: '.spec.db.kind' },
    ];
    await kubectl.create(definition(group, 'Store', { additionalPrinterColumns }));
    context.onTestFinished(() => kubectl('delete', 'crd', `stores.${group}`, '--wait=false'));
    const store = {
      apiVersion: `${group}/v1`,
      kind: 'Store',
      metadata: { name: 'orders', namespace: ns.name },
      spec: { db: { kind: 'postgres' } },
      status: { conditions: [{ type: 'Ready', status: 'False', reason: 'DiskFull' }] },
    };
    await eventually(() => ns.kubectl.create(store));
    await opened(context, store, await open()).shows(
      /Summary\n +Engine: +postgres[^]*Conditions\n.*\n +Ready +False +DiskFull/,
    );
  });
});

test('a paused page holds no watch, and takes up where it was', async (context) => {
  const relay = await startRelay(context);
  const far = await open({ kubeconfig: relay.kubeconfig });
  const view = opened(context, await ns.kubectl.get('deployment', 'web'), far);
  await view.shows(/Usage[^]*Exposed by/);
  expect(relay.openRequests()).not.toEqual([]);
  view.hide();
  await expect.poll(() => relay.openRequests()).toEqual([]);
  await ns.kubectl('label', 'deployment/web', 'seen=later');
  view.reveal();
  await view.shows(/seen=later/);
});
