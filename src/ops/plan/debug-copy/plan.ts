import { getObject, requireObject, resolveContainer, type Cluster } from '../../cluster';
import { crashedLately, statusesOf } from '../../health';
import {
  containerStatus,
  describeRef,
  isKind,
  isStarting,
  listSome,
  OpsError,
  POD,
  podSpecPath,
  PVC,
  STATEFUL_SET,
  valueAt,
  type KubeObject,
  type Notice,
  type Pod,
  type PodTemplateSpec,
  type Ref,
} from '../../model';
import { planHelperPod, type HelperPodPlan } from '../helper-pod';
import { ifReadable } from '../optional';
import { annotationsOfCopy, specOfCopy, WAITING_SHELL, type CopyShape } from './spec';

export interface DebugCopyOptions extends Pick<CopyShape, 'command' | 'env'> {
  /** By default one that crashes, or else as kubectl chooses. */
  readonly container?: string;
  /** Keeps the container's own command even if that has just crashed. */
  readonly runsProgram?: boolean;
}

/** A pod as the template of a workload describes it, for a workload that has none. */
export async function readPodTemplate(
  cluster: Cluster,
  ref: Ref,
  signal: AbortSignal,
): Promise<Pod> {
  const workload = await requireObject<KubeObject>(cluster, ref, signal);
  const { metadata, spec } = valueAt(
    workload,
    podSpecPath(workload).slice(0, -1),
  ) as PodTemplateSpec;
  const claims = (isKind(workload, STATEFUL_SET) && workload.spec?.volumeClaimTemplates) || [];
  const blanks = claims.map((claim) => ({ name: claim.metadata?.name ?? '', emptyDir: {} }));
  return {
    ...POD,
    metadata: {
      name: ref.name,
      namespace: ref.namespace,
      labels: metadata?.labels,
      annotations: metadata?.annotations,
    },
    spec: spec && { ...spec, volumes: [...(spec.volumes ?? []), ...blanks] },
  };
}

/**
 * A copy of `original` that has no probes, and none of the labels by which a Service or a controller
 * would find it. A container that does not stay up gets a waiting shell in place of its command.
 */
export async function planDebugCopy(
  cluster: Cluster,
  original: Pod,
  options: DebugCopyOptions,
  signal: AbortSignal,
): Promise<HelperPodPlan> {
  const { name, namespace } = original.metadata;
  const container = resolveContainer(cluster, original, options.container ?? crashingIn(original));
  if (original.spec?.ephemeralContainers?.some((each) => each.name === container))
    throw new OpsError(
      'InvalidArgument',
      `A copy has no ephemeral container, such as ${container}.`,
    );
  const isUp = staysUp(original, container);
  const command = options.command ?? (isUp || options.runsProgram ? undefined : WAITING_SHELL);
  const shape: CopyShape = {
    container,
    command,
    env: options.env,
    mayWrite: !isUp && !options.runsProgram,
    ...(await sortClaims(cluster, original, signal)),
  };
  const isIdle = command === WAITING_SHELL && !options.runsProgram;
  return planHelperPod(cluster, {
    verb: 'debugCopy',
    title: `Start a debug copy of ${describeRef({ ...POD, cluster: cluster.alias, namespace, name })}`,
    purpose: 'debug-copy',
    namespace,
    stem: `${name.slice(0, 50)}-debug`,
    container,
    annotations: {
      ...annotationsOfCopy(original),
      'kubectl.kubernetes.io/default-container': container,
    },
    spec: specOfCopy(original, shape),
    notices: remarksOn(shape, isIdle).map((message): Notice => ({ code: 'DebugCopy', message })),
  });
}

function staysUp(pod: Pod, container: string): boolean {
  const status = containerStatus(pod, container);
  return status?.state?.running !== undefined && !crashedLately(status, Date.now());
}

function crashingIn(pod: Pod): string | undefined {
  return statusesOf(pod).find((status) => {
    const { waiting, terminated } = status.state ?? {};
    if (terminated) return terminated.exitCode !== 0 || (status.restartCount > 0 && !status.ready);
    return waiting ? !isStarting(waiting.reason ?? '') : crashedLately(status, Date.now());
  })?.name;
}

/** A PVC that cannot be read counts as one that takes a single writer. */
async function sortClaims(
  cluster: Cluster,
  { metadata: { namespace }, spec }: Pod,
  signal: AbortSignal,
): Promise<Pick<CopyShape, 'guarded' | 'emptied'>> {
  const sorted = { guarded: [] as string[], emptied: [] as string[] };
  for (const { name, persistentVolumeClaim } of spec?.volumes ?? []) {
    if (!persistentVolumeClaim) continue;
    const address = { ...PVC, namespace, name: persistentVolumeClaim.claimName };
    const modes = (await ifReadable(getObject(cluster, address, signal)))?.spec?.accessModes ?? [];
    if (modes.includes('ReadWriteOncePod')) sorted.emptied.push(name);
    else if (!modes.includes('ReadWriteMany')) sorted.guarded.push(name);
  }
  return sorted;
}

function remarksOn(
  { container, guarded, emptied, mayWrite }: CopyShape,
  isIdle: boolean,
): string[] {
  const remarks = [
    'The copy has no probes and none of the labels, so no Service sends it traffic. NetworkPolicies may treat it differently.',
    isIdle
      ? `Container ${container} runs a shell in place of its own command.`
      : `Container ${container} runs with its real configuration, so it can write to databases and take messages from queues.`,
  ];
  if (guarded.length > 0)
    remarks.push(
      mayWrite
        ? `What you change in volume ${listSome(guarded)} is changed for the original too.`
        : `Volume ${listSome(guarded)} is mounted read-only, because the original writes to it.`,
    );
  if (emptied.length > 0)
    remarks.push(`Volume ${listSome(emptied)} is empty, because its PVC allows only one pod.`);
  return remarks;
}
