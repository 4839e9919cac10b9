import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { listObjects, POD } from '../../src/ops';
import { EVENT } from '../../src/ops/model';
import { eventually, freshNamespace, limitedUser, pod } from '../support';
import { applyIn } from '../support/applying';
import { anyTraits, LAUNCHES, NEW_PODS } from '../support/launches';
import { clusterFor, signal, useCluster } from '../support/ops';

const SEED = Number(process.env.KUBEOPS_TEST_SEED ?? 1);
const NAMES = Object.keys(LAUNCHES);
const TRAITS = fc.sample(anyTraits, { seed: SEED, numRuns: NAMES.length });
const CODES = { none: ['PodsCannotStart'], some: ['PodsMayNotStart'], all: [] };
/** No event says that a controller has given up, so a stall is one that lasts this long. */
const STALL_MS = 3000;

const admin = useCluster();

async function arrange(context, { given = [], prepare }) {
  const namespace = await freshNamespace(context, 'predict');
  const { name, kubectl } = namespace;
  await prepare?.(namespace, context);
  if (prepare)
    await eventually(() =>
      expect(kubectl.create(pod('probe'), '--dry-run=server')).rejects.toThrow(),
    );
  if (given.length > 0) await applyIn(admin.cluster, name, given);
  for (const { kind, metadata } of given) {
    if (kind === 'Deployment') await kubectl.ready(`deployment/${metadata.name}`);
    if (kind === 'ResourceQuota')
      await kubectl('wait', 'quota/budget', '--for=jsonpath={.status.used}');
  }
  return namespace;
}

async function alarmsFor(cluster, namespace, change) {
  const outcomes = await applyIn(cluster, namespace, change, { dryRun: true });
  const notices = outcomes.flatMap((outcome) => outcome.notices);
  const coded = (pattern) => notices.filter(({ code }) => pattern.test(code));
  return { alarms: coded(/Start$|LosesPods/), gaps: coded(/PodsUnchecked/) };
}

/** How many of the new pods have started, or undefined while that may yet change. */
async function started(namespace, wanted) {
  const [pods, events] = await Promise.all([
    listObjects(admin.cluster, { type: POD, namespace, labelSelector: NEW_PODS }, signal),
    listObjects(admin.cluster, { type: EVENT, namespace, fieldSelector: 'type=Warning' }, signal),
  ]);
  const running = pods.filter(({ status }) => status.phase === 'Running').length;
  if (running === wanted) return 'all';
  const obstacle = running === pods.length ? /^FailedCreate$/ : /^Failed(Scheduling|Mount)?$/;
  if (!events.some(({ reason }) => obstacle.test(reason))) return undefined;
  return running > 0 ? 'some' : 'none';
}

describe.concurrent(`with seed ${SEED}, the controllers do what was foreseen`, () => {
  test.for(NAMES)('%s', async (name, context) => {
    const launch = LAUNCHES[name](TRAITS[NAMES.indexOf(name)]);
    const { change, starts, says, losesPods } = launch;
    const { name: namespace, kubectl } = await arrange(context, launch);

    const { alarms } = await alarmsFor(admin.cluster, namespace, change);
    expect(alarms.map(({ code }) => code)).toEqual(
      losesPods ? ['ServiceLosesPods'] : CODES[starts],
    );
    for (const { ref } of alarms)
      expect(ref).toMatchObject({ kind: losesPods ? 'Service' : change.at(-1).kind, name: 'web' });
    if (says) expect(alarms[0].message).toMatch(says);

    const user = await limitedUser(namespace, [{ resources: ['*'], verbs: ['*'] }]);
    const limited = await clusterFor(context, { kubeconfig: user.kubeconfig });
    const told = await eventually(() => alarmsFor(limited, namespace, change));
    expect(told.alarms).toEqual(launch.needsNodes ? [] : alarms);
    expect(told.gaps.map(({ message }) => message).join()).toContain(
      'whether the pods fit on a node',
    );

    await applyIn(admin.cluster, namespace, change);
    const outcome = () => started(namespace, change.at(-1).spec.replicas ?? 1);
    await eventually(async () => expect(await outcome()).toBe(starts));
    if (starts !== 'all') {
      await sleep(STALL_MS);
      expect(await outcome()).toBe(starts);
    }
    if (losesPods === undefined) return;
    await kubectl.ready('deployment/web');
    await eventually(async () => {
      const slices = await kubectl.list('endpointslices');
      expect(slices.flatMap(({ endpoints }) => endpoints ?? [])).toHaveLength(losesPods ? 0 : 1);
    });
  });
});
