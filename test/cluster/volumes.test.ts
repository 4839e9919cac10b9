import { beforeAll, expect, test } from 'vitest';
import {
  awaitRunning,
  holdContainer,
  HELPER_MOUNT,
  planVolumeHelper,
  readFileSizes,
  readFileSystemUsage,
  readVolumeUsers,
} from '../../src/ops';
import { claim, freshNamespace, IMAGE, kubectl, pod, useNamespace } from '../support';
import { commitOne, signal, useClusters } from '../support/ops';
import { policy } from '../support/streams';
import { boundClaim, mounting } from '../support/volumes';

const ns = useNamespace('volumes');
const open = useClusters();
let cluster;
beforeAll(async () => (cluster = await open()));

const usersOf = (name, namespace = ns.name) => {
  const ref = { cluster: 'default', apiVersion: 'v1', kind: 'PersistentVolumeClaim' };
  return readVolumeUsers(cluster, { ...ref, namespace, name }, signal);
};

test('a helper goes to the node of a pod that sees only a part, and ends when its client does', async () => {
  await boundClaim(ns, 'parted', { 'part/a': '', 'odd\n1 2 name': 'four' });
  await ns.kubectl.create(pod('partial', mounting('parted', { subPath: 'part' })));
  await ns.kubectl.ready('pod/partial');
  const users = await usersOf('parted');
  expect(users.mounts).toEqual([]);

  const { plan, ref, container } = await planVolumeHelper(cluster, users, IMAGE, signal);
  const { object } = await commitOne(plan);
  expect(object.spec.nodeName).toBe((await ns.kubectl.get('pod', 'partial')).spec.nodeName);
  const entry = { permit: await policy.permit(cluster, 'files', ref, signal), container };
  await awaitRunning(entry, 60, () => {}, signal);
  const lifeline = await holdContainer(entry, signal);
  expect((await readFileSizes(entry, HELPER_MOUNT, signal)).get('odd\n1 2 name').size).toBe(4);
  const usage = await readFileSystemUsage(entry, HELPER_MOUNT, signal);
  const judged = await ns.kubectl('exec', ref.name, '--', 'stat', '-fc', '%a %S', HELPER_MOUNT);
  const [blocks, size] = judged.split(' ').map(Number);
  expect(usage.available / (blocks * size)).toBeCloseTo(1, 1);
  expect((await usersOf('parted')).mounts).toEqual([]);

  lifeline.close();
  const phase = async () => (await ns.kubectl.get('pod', ref.name)).status.phase;
  await expect.poll(phase).toBe('Succeeded');
});

test('Pod Security admits the helper at its strictest', async (context) => {
  const strict = await freshNamespace(context);
  await kubectl('label', 'ns', strict.name, 'pod-security.kubernetes.io/enforce=restricted');
  await boundClaim(strict, 'kept', {});
  const { plan } = await planVolumeHelper(
    cluster,
    await usersOf('kept', strict.name),
    IMAGE,
    signal,
  );
  expect(await commitOne(plan, { dryRun: true })).toMatchObject({ action: 'created' });
});

test('a PVC that is unbound, or allows no second pod, is refused at once', async () => {
  await ns.kubectl.create(claim('unbound', { storageClassName: 'none' }));
  await expect(usersOf('unbound')).rejects.toThrow('not bound');

  await boundClaim(ns, 'single', {}, 'ReadWriteOncePod');
  const { spec } = mounting('single');
  await ns.kubectl.create(pod('holder', { spec }));
  await ns.kubectl.ready('pod/holder');
  const planning = planVolumeHelper(cluster, await usersOf('single'), IMAGE, signal);
  await expect(planning).rejects.toThrow('allows one pod, and holder has it');
});
