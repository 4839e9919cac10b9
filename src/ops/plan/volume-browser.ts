// The ways to a PVC's files: a container that has it mounted, or else a helper pod.
import { getObject, listObjects, requireObject, type Cluster } from '../cluster';
import { volumeNamesOf } from '../health';
import {
  containerStatus,
  describeRef,
  isFinished,
  NAMESPACE,
  OpsError,
  POD,
  PVC,
  refOf,
  type Container,
  type Notice,
  type PersistentVolumeClaim,
  type Pod,
  type Ref,
} from '../model';
import { HELD_CONTAINER, isHelperPod, planHelperPod, type HelperPodPlan } from './helper-pod';
import { ifReadable } from './optional';

export const HELPER_MOUNT = '/volume';
const NOBODY = 65_534;

export interface VolumeMount {
  readonly pod: Ref;
  readonly container: string;
  readonly path: string;
}

export interface VolumeUsers {
  readonly claim: PersistentVolumeClaim;
  /** The pods that name it. */
  readonly pods: readonly Pod[];
  /** The running containers that see all of it. Those that may write come first. */
  readonly mounts: readonly VolumeMount[];
}

export async function readVolumeUsers(
  cluster: Cluster,
  ref: Ref,
  signal: AbortSignal,
): Promise<VolumeUsers> {
  const { namespace, name } = ref;
  const [claim, all] = await Promise.all([
    requireObject(cluster, { ...PVC, namespace, name }, signal),
    listObjects(cluster, { type: POD, namespace }, signal),
  ]);
  const refuse = (why: string) =>
    new OpsError('InvalidArgument', `${describeRef(ref)} has no files: ${why}.`, { ref });
  if (claim.spec?.volumeMode === 'Block') throw refuse('it is a block device');
  if (claim.status?.phase !== 'Bound') throw refuse('it is not bound to a volume');
  const pods = all.filter((pod) => volumeNamesOf(pod, name).length > 0);
  const mounts = pods
    .filter((pod) => !pod.metadata.deletionTimestamp && !isHelperPod(pod))
    .flatMap((pod) => mountsIn(cluster, pod, volumeNamesOf(pod, name)))
    .sort((a, b) => Number(a.readOnly) - Number(b.readOnly));
  return { claim, pods, mounts };
}

function mountsIn(cluster: Cluster, pod: Pod, volumes: readonly string[]) {
  const { containers = [], initContainers = [] } = pod.spec ?? {};
  return [...containers, ...initContainers]
    .filter(({ name }) => containerStatus(pod, name)?.state?.running)
    .flatMap(({ name: container, volumeMounts = [] }) =>
      volumeMounts
        .filter(
          ({ name, subPath, subPathExpr }) => volumes.includes(name) && !subPath && !subPathExpr,
        )
        .map(({ mountPath: path, readOnly = false }) => ({
          pod: refOf(cluster.alias, pod),
          container,
          path,
          readOnly,
        })),
    );
}

/** It has no `fsGroup`, with which the kubelet would change the owner of every file. */
export async function planVolumeHelper(
  cluster: Cluster,
  { claim, pods }: VolumeUsers,
  image: string,
  signal: AbortSignal,
): Promise<HelperPodPlan> {
  const ref = refOf(cluster.alias, claim);
  const { namespace = '', name } = ref;
  const modes = claim.spec?.accessModes ?? [];
  const holder = pods.find((pod) => pod.spec?.nodeName && !isFinished(pod));
  if (holder && modes.includes('ReadWriteOncePod')) {
    const message = `${describeRef(ref)} allows one pod, and ${holder.metadata.name} has it. No container there runs with a shell and the whole volume.`;
    throw new OpsError('Blocked', message, { ref, hint: 'Stop that pod, and try again.' });
  }
  const home = await ifReadable(getObject(cluster, { ...NAMESPACE, name: namespace }, signal));
  const level = home?.metadata.labels?.['pod-security.kubernetes.io/enforce'];
  const model = holder ?? pods[0];
  const container: Container = {
    ...HELD_CONTAINER,
    name: 'files',
    image,
    securityContext: securityContextLike(model, level === 'restricted'),
    resources: {
      requests: { cpu: '10m', memory: '16Mi' },
      limits: { cpu: '500m', memory: '128Mi' },
    },
    volumeMounts: [{ name: 'volume', mountPath: HELPER_MOUNT }],
  };
  const isShared = modes.includes('ReadWriteMany') || modes.includes('ReadOnlyMany');
  const held: Notice = {
    code: 'HelperPod',
    ref,
    message: `While its tab is open, another pod may have to wait for ${describeRef(ref)}.`,
  };
  const fsGroup = model?.spec?.securityContext?.fsGroup;
  return planHelperPod(cluster, {
    verb: 'browseVolume',
    title: `Mount ${describeRef(ref)} in a pod of ${image}`,
    purpose: 'volume',
    namespace,
    stem: `browse-${name.replaceAll('.', '-')}`,
    container: container.name,
    notices: isShared ? [] : [held],
    spec: {
      // Such a volume is attached to one node at a time.
      nodeName: isShared ? undefined : holder?.spec?.nodeName,
      tolerations: model?.spec?.tolerations,
      securityContext: { supplementalGroups: fsGroup === undefined ? undefined : [fsGroup] },
      automountServiceAccountToken: false,
      containers: [container],
      volumes: [{ name: 'volume', persistentVolumeClaim: { claimName: name } }],
    },
  });
}

/** Root that may read every file. Where Pod Security forbids that, the user of the volume's own pod. */
function securityContextLike(
  model: Pod | undefined,
  isRestricted: boolean,
): Container['securityContext'] {
  const { runAsUser, runAsGroup, seLinuxOptions } = {
    ...model?.spec?.securityContext,
    ...model?.spec?.containers[0]?.securityContext,
  };
  const common = {
    allowPrivilegeEscalation: false,
    seccompProfile: { type: 'RuntimeDefault' },
    // With another label, the runtime would relabel the files and lock their pod out.
    seLinuxOptions,
  };
  if (!isRestricted)
    return { ...common, capabilities: { drop: ['ALL'], add: ['DAC_OVERRIDE', 'CHOWN', 'FOWNER'] } };
  const user = { runAsNonRoot: true, runAsUser: runAsUser ?? NOBODY, runAsGroup };
  return { ...common, ...user, capabilities: { drop: ['ALL'] } };
}
