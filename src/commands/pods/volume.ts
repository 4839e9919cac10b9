import {
  findShell,
  HELPER_MOUNT,
  holdContainer,
  planVolumeHelper,
  PVC,
  readVolumeUsers,
  type Cluster,
  type VolumeUsers,
} from '../../ops';
import { Panels } from '../../pages/panels/panels';
import { volumePage, type VolumeAccess } from '../../pages/volume/presenter';
import { command, onRows, reading, targetParam, type Call } from '../framework';
import { helperImage, helperTimeout, IMAGE_HINT, startHelperPod } from './helper-pod';

/** Only one pod is tried, as its siblings have the same image and each could cost a question. */
async function throughPod(
  call: Call,
  cluster: Cluster,
  { mounts }: VolumeUsers,
): Promise<VolumeAccess | undefined> {
  const pod = mounts[0]?.pod;
  if (!pod) return undefined;
  const permit = await call.services.policy.permit(cluster, 'files', pod, call.signal);
  return call.work(`Connecting to ${pod.name}`, async (signal) => {
    for (const { container, path } of mounts.filter((each) => each.pod.name === pod.name)) {
      const entry = { permit, container };
      if ((await findShell(entry, signal))?.[0] === '/bin/sh') return { entry, path };
    }
    return undefined;
  });
}

async function throughHelper(
  call: Call,
  cluster: Cluster,
  users: VolumeUsers,
  { image, timeout }: { image: string; timeout: number },
): Promise<VolumeAccess> {
  const planned = await call.work(`Reading ${users.claim.metadata.name}`, (signal) =>
    planVolumeHelper(cluster, users, image, signal),
  );
  const pod = await startHelperPod(call, planned, {
    action: 'Start Pod',
    timeout,
    hint: IMAGE_HINT,
  });
  try {
    const lifeline = await holdContainer(pod.entry, call.signal);
    const dispose = () => {
      lifeline.close();
      pod.dispose();
    };
    return { entry: pod.entry, path: HELPER_MOUNT, helper: { dispose } };
  } catch (error) {
    pod.dispose();
    throw error;
  }
}

export const browseVolume = command({
  id: 'browseVolume',
  title: 'Browse Files',
  icon: 'folder-opened',
  summary:
    "Shows a PVC's files, and how full it is. If no pod mounts the PVC, it starts a helper pod, which is deleted when the tab closes.",
  returns: '`{ pod, container, path }`, where `pod` is a ref',
  effect: 'access',
  menus: onRows({ kinds: [PVC], needs: 'exec', section: 'access', order: 1, inline: true }),
  params: { target: targetParam({ kinds: [PVC] }), image: helperImage, timeout: helperTimeout },
  run: async ({ target, ...options }, call) => {
    const { cluster, ref: claim } = target;
    const users = await reading(call, target, readVolumeUsers);
    const access =
      (await throughPod(call, cluster, users)) ??
      (await throughHelper(call, cluster, users, options));
    call.services.use(Panels).open(volumePage(access), { cluster: cluster.key, claim });
    const { entry, path } = access;
    return { pod: entry.permit.ref, container: entry.container, path };
  },
});
