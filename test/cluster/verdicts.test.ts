import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { POD, qualifiedName, rowView, sameKind, Verdicts } from '../../src/ops';
import { diagnose } from '../../src/ops/health';
import { ProblemMonitor } from '../../src/ops/problems';
import { definition, eventually, kubectl, useNamespace } from '../support';
import { signal, useCluster } from '../support/ops';
import { openDescription } from '../support/descriptions';
import { problemsOn } from '../support/problems';
import { CASES, GROUP, LATE_CLASS, SURROUNDINGS } from '../support/verdicts/cases';
import { record } from '../support/verdicts/recording';
import { openApplication, openMap } from '../support/verdicts/views';

vi.setConfig({ maxConcurrency: 30, testTimeout: 180_000 });

const ns = useNamespace('verdicts');
const admin = useCluster();
const targetOf = ({ kind, name }) => `${kind === 'Gizmo' ? `gizmos.${GROUP}` : kind}/${name}`;
const isNode = ({ subject }) => subject.kind === 'Node';
const inNamespace = CASES.filter((each) => !isNode(each));
const nodesAsTheyWere = [];
const held = [];
let monitor, verdicts, application;

beforeAll(async () => {
  await kubectl.apply([
    definition(GROUP, 'Gizmo'),
    {
      apiVersion: 'storage.k8s.io/v1',
      kind: 'StorageClass',
      metadata: { name: LATE_CLASS },
      provisioner: 'kubernetes.io/no-provisioner',
      volumeBindingMode: 'WaitForFirstConsumer',
    },
  ]);
  await kubectl('wait', `crd/gizmos.${GROUP}`, '--for=condition=Established');
  await ns.kubectl.create([...SURROUNDINGS, ...inNamespace.flatMap(({ objects }) => objects)]);
  for (const { then, subject } of inNamespace) await then?.(ns.kubectl, targetOf(subject));
  await admin.cluster.discovery.refresh(signal);
  monitor = new ProblemMonitor(
    admin.cluster,
    { namespace: ns.name, namedNamespaces: [] },
    () => {},
  );
  verdicts = new Verdicts(admin.cluster, () => {});
  held.push(monitor, verdicts);
  const untilTheEnd = { onTestFinished: (dispose) => held.push({ dispose }) };
  const members = inNamespace.flatMap(({ objects }) => objects);
  application = await openApplication(untilTheEnd, admin.cluster, ns.name, members);
});

afterAll(async () => {
  for (const each of held) await each.dispose();
  const stuck = CASES.filter(({ state }) => state === 'terminating');
  const targets = stuck.map(({ subject }) => targetOf(subject));
  await ns.kubectl('patch', ...targets, '-p', '{"metadata":{"finalizers":null}}');
  await kubectl('delete', `crd/gizmos.${GROUP}`, `storageclass/${LATE_CLASS}`, '--wait=false');
});

/** The object's row, as the tree and the table list it. */
function followRow(ref) {
  const list = admin.cluster.store.subscribeAs(
    rowView,
    { type: ref, namespace: ref.namespace },
    () => {},
  );
  held.push(list);
  return () => list.feed.items.get(qualifiedName(ref));
}

function heartbeat({ subject, objects: [{ status }] }) {
  const lastHeartbeatTime = new Date().toISOString();
  const conditions = status.conditions.map((each) => ({ ...each, lastHeartbeatTime }));
  const patch = JSON.stringify({ status: { conditions } });
  return kubectl('patch', targetOf(subject), '--subresource=status', '--type=merge', '-p', patch);
}

const isAbout = (ref) => (other) => sameKind(ref, other) && ref.name === other.name;
const listing = (problems, ref) =>
  problems.find((problem) => [problem.ref, ...problem.affected].some(isAbout(ref)));

describe.concurrent('every view gives the same verdict on', () => {
  test.for(CASES.map((each) => [each.title, each]))('%s', async ([, each], context) => {
    const { subject, cause, reason, rowReason = reason, evidence = /^/, isSlow } = each;
    const { cluster } = admin;
    const namespace = isNode(each) ? undefined : ns.name;
    const ref = { cluster: 'default', namespace, ...subject };
    if (isNode(each)) {
      // It has no kubelet, so it is there only while its own test reports for it.
      await kubectl.create(each.objects);
      context.onTestFinished(() => kubectl('delete', targetOf(subject)));
      nodesAsTheyWere.push(await kubectl.get('node', subject.name));
    }
    const row = followRow(ref);
    const problems = async () =>
      isNode(each)
        ? (await problemsOn(cluster)).problems[each.title]
        : listing(monitor.report.problems, ref);
    let page;
    const map = openMap(cluster, namespace);
    context.onTestFinished(() => [map, page].forEach((view) => view?.dispose()));

    await eventually(async () => {
      if (isNode(each)) await heartbeat(each);
      const shown = verdicts.of(ref, row()).health;
      // A slow one may have used up its grace by now, and must then have done so everywhere.
      const isEarly = isSlow && shown.state === 'progressing';
      const state = isEarly ? 'progressing' : each.state;
      const saying = (words) => ({ state, reason: expect.stringMatching(isEarly ? /./ : words) });
      expect(shown, 'its row').toMatchObject(saying(rowReason));

      const problem = await problems();
      if (cause && !isEarly)
        expect(problem?.severity, 'Needs Attention').toBe(state === 'failed' ? 'error' : 'warning');
      else expect(problem, 'Needs Attention').toBeFalsy();

      const diagnosis = await diagnose(cluster, ref, signal);
      expect({ ...diagnosis, state: diagnosis.health }, 'diagnose').toMatchObject({
        state,
        reason: expect.stringMatching(reason),
      });
      if (cause)
        expect(
          diagnosis.findings.find((found) => found.message === diagnosis.reason),
        ).toMatchObject({
          cause,
          evidence: expect.toSatisfy((lines) => evidence.test(lines.join('\n'))),
        });

      page ??= openDescription(cluster, ref);
      expect(page.latest()?.health, 'its page').toMatchObject(saying(reason));

      const box = map.boxes(ref).find(({ isSubject }) => isSubject);
      expect(box?.health, 'the map').toMatchObject(saying(rowReason));
      const member = application.status.members.find((other) => isAbout(ref)(other.ref));
      if (namespace) expect(member.health, 'its application').toMatchObject(saying(rowReason));
    }, 150);
  });
});

test('a single check finds what the live one does, and each problem is a fault of the table', async () => {
  const faults = inNamespace.filter(({ cause }) => cause);
  const known = faults.flatMap(({ objects }) =>
    objects.map(({ kind, metadata }) => `${kind} ${metadata.name}`),
  );
  await eventually(async () => {
    const { problems, unchecked } = await problemsOn(admin.cluster, { namespace: ns.name });
    const live = monitor.report.problems.map(({ ref }) => `${ref.kind} ${ref.name}`);
    expect(Object.keys(problems).sort()).toEqual(live.sort());
    expect(known).toEqual(expect.arrayContaining(live));
    expect(unchecked.filter(({ kind }) => !kind.includes('/'))).toEqual([]);
  });
});

test("a pod's row has the verdict of its whole object", async () => {
  const pods = admin.cluster.store.subscribeAs(
    rowView,
    { type: POD, namespace: ns.name },
    () => {},
  );
  held.push(pods);
  await eventually(() => pods.feed.state === 'live');
  for (const { metadata } of pods.feed.items.values()) {
    const ref = { cluster: 'default', ...POD, ...metadata };
    await eventually(async () => {
      const { health } = verdicts.of(POD, pods.feed.items.get(qualifiedName(metadata)));
      expect(health.state, metadata.name).toBe((await diagnose(admin.cluster, ref, signal)).health);
    });
  }
});

test.runIf(process.env.KUBEOPS_TEST_RECORD)('is recorded', () =>
  record(admin.cluster, ns.name, nodesAsTheyWere, signal),
);
