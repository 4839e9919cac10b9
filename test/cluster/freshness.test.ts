// No live view says that all is well while it cannot know.
import { beforeAll, describe, expect, test } from 'vitest';
import { freshnessOf, DEPLOYMENT, rowView, SERVICE, Verdicts } from '../../src/ops';
import { ProblemMonitor } from '../../src/ops/problems';
import {
  deployment,
  eventually,
  kubeconfigText,
  kubectlWith,
  limitedUser,
  service,
  startRelay,
  statusBody,
  tempFile,
  useNamespace,
} from '../support';
import { openDescription } from '../support/descriptions';
import { clusterFor } from '../support/ops';
import { openApplication, openMap } from '../support/verdicts/views';

const ns = useNamespace('freshness');
const QUICK = { watchSeconds: 3, pollSeconds: 0.3 };
const OBJECTS = [deployment('web'), service('web')];

beforeAll(async () => {
  await ns.kubectl.create(OBJECTS);
  await ns.kubectl.ready('deployment/web');
});

/** Opens every live view. Gives the names of those that say that all is well now. */
async function openViews(cluster, context) {
  const held = [];
  context.onTestFinished(() => held.forEach((each) => each.dispose()));
  const hold = (each) => (held.push(each), each);
  const ignore = () => {};
  const namespace = ns.name;
  const monitor = hold(new ProblemMonitor(cluster, { namespace, namedNamespaces: [] }, ignore));
  const verdicts = hold(new Verdicts(cluster, ignore));
  const map = hold(openMap(cluster, namespace));
  const application = await openApplication(context, cluster, namespace, OBJECTS);
  const views = {
    'the map': () => map.boxes().some(({ health }) => health?.state === 'ready'),
    'the application': () => application.words.startsWith('ready'),
    'Needs Attention': () => {
      const { isStale, isChecking, undecided, problems } = monitor.report;
      return !isStale && !isChecking && undecided + problems.length === 0;
    },
  };
  for (const type of [DEPLOYMENT, SERVICE]) {
    const { feed } = hold(cluster.store.subscribeAs(rowView, { type, namespace }, ignore));
    views[`the ${type.kind}'s row`] = () =>
      [...feed.items.values()].some(
        (row) => verdicts.of(type, row, freshnessOf([feed])).health?.state === 'ready',
      );
    const ref = { cluster: 'default', ...type, namespace, name: 'web' };
    const { text } = hold(openDescription(cluster, ref));
    views[`the page of the ${type.kind}`] = () => /Health: +ready|Nothing is wrong/.test(text());
  }
  return {
    all: Object.keys(views),
    content: () => Object.keys(views).filter((name) => views[name]()),
  };
}

async function setUp(context) {
  const [relay, user] = await Promise.all([
    startRelay(context, 'HTTP/2'),
    limitedUser(ns.name, [{ resources: ['*'], verbs: ['get', 'list', 'watch', 'patch'] }]),
  ]);
  const server = { server: relay.server, 'certificate-authority': relay.caCert };
  const text = kubeconfigText('relay', server, { token: user.token }, ns.name);
  const cluster = await clusterFor(context, { kubeconfig: tempFile('kubeconfig', text) }, QUICK);
  await cluster.discovery.resources(context.signal);
  const views = await openViews(cluster, context);
  await eventually(() => expect(views.content()).toEqual(views.all));
  return { relay, user, views };
}

/** Once no view is content, none may be so again while the client makes this many more tries. */
async function expectDoubt({ relay, views }, tries) {
  await eventually(() => expect(views.content()).toEqual([]), 30);
  const [before, relapsed] = [relay.requests().length, new Set()];
  await eventually(() => {
    for (const name of views.content()) relapsed.add(name);
    return relay.requests().length >= before + tries;
  });
  expect([...relapsed]).toEqual([]);
}

describe.concurrent('no view says that all is well', () => {
  const throttled = {
    status: 429,
    headers: { 'retry-after': '1' },
    body: statusBody(429, 'TooManyRequests'),
  };

  test.for([
    ['is cut', (relay) => (relay.inject('reset'), relay.cut()), 100],
    ['stalls', (relay) => relay.goSilent(), 0],
    ['throttles', (relay) => (relay.inject(throttled), relay.cut()), 100],
  ])('while the server %s, and all do afterwards', async ([, disturb, tries], context) => {
    const setting = await setUp(context);
    const { relay, views } = setting;
    disturb(relay);
    await expectDoubt(setting, tries);
    await relay.heal();
    relay.cut();
    await eventually(() => expect(views.content()).toEqual(views.all));
  });

  test('once the credential is revoked', async (context) => {
    const setting = await setUp(context);
    const { user } = setting;
    await ns.kubectl('delete', 'serviceaccount', user.name);
    // The server trusts a token that it has seen for some seconds more.
    const asUser = kubectlWith(`--kubeconfig=${user.kubeconfig}`);
    await eventually(() => expect(asUser('get', 'pods')).rejects.toThrow(/Unauthorized|logged in/));
    await expectDoubt(setting, 100);
  });
});
