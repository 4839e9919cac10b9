// What a debug copy keeps of its original.
import type { Container, Pod, PodSpec } from '../../model';

/** It waits for input that never comes, and so needs no other program. */
export const WAITING_SHELL = ['/bin/sh'];

/** These describe the original itself, or would make a tool take the copy for its own. */
const OWN_ANNOTATIONS =
  /^(kubernetes\.io\/config\.|kubectl\.kubernetes\.io\/last-applied|kubeops\/|prometheus\.io\/|meta\.helm\.sh\/|argocd\.argoproj\.io\/|cni\.projectcalico\.org\/|k8s\.ovn\.org\/|k8s\.v1\.cni\.cncf\.io\/networks?-status)/;

export interface CopyShape {
  readonly container: string;
  /** In place of the container's own command and arguments. */
  readonly command?: readonly string[];
  /** They win over the container's own. */
  readonly env?: Readonly<Record<string, string>>;
  /** The volumes that the original may be writing to, and that take only one writer. */
  readonly guarded: readonly string[];
  /** Whether `container` may write to those all the same. */
  readonly mayWrite: boolean;
  /** The volumes that a second pod cannot mount. */
  readonly emptied: readonly string[];
}

/** The others stay, as they tell a webhook that it has already added its sidecar. */
export function annotationsOfCopy({ metadata }: Pod): Record<string, string> {
  const all = Object.entries(metadata.annotations ?? {});
  return Object.fromEntries(all.filter(([key]) => !OWN_ANNOTATIONS.test(key)));
}

export function specOfCopy(original: Pod, shape: CopyShape): PodSpec {
  const {
    ephemeralContainers,
    readinessGates,
    schedulingGates,
    // Admission works these out, and a copy must not push other pods off a node.
    priority,
    priorityClassName,
    preemptionPolicy,
    overhead,
    // With it, the copy would claim the original's name in DNS.
    subdomain,
    topologySpreadConstraints,
    nodeName,
    affinity,
    volumes,
    initContainers,
    containers = [],
    ...kept
  }: Partial<PodSpec> = original.spec ?? {};
  const isTiedToNode = volumes?.some((each) => each.hostPath ?? each.persistentVolumeClaim);
  const copy = (container: Container) => containerOfCopy(container, original, shape);
  return {
    ...kept,
    nodeName: isTiedToNode ? nodeName : undefined,
    affinity: affinity && { ...affinity, podAntiAffinity: undefined },
    volumes: volumes?.map((volume) =>
      shape.emptied.includes(volume.name) ? { name: volume.name, emptyDir: {} } : volume,
    ),
    initContainers: initContainers?.filter((each) => !onlyPrepares(each, shape)).map(copy),
    containers: containers.map(copy),
  };
}

/** An init container that writes only to the original's data has done its work, and would now fail. */
function onlyPrepares(
  { name, restartPolicy, volumeMounts = [] }: Container,
  { container, guarded }: CopyShape,
): boolean {
  const written = volumeMounts.filter(({ readOnly }) => !readOnly);
  if (name === container || restartPolicy === 'Always' || written.length === 0) return false;
  return written.every((mount) => guarded.includes(mount.name));
}

function containerOfCopy(container: Container, original: Pod, shape: CopyShape): Container {
  const { livenessProbe, readinessProbe, startupProbe, resizePolicy, ports, ...kept } = container;
  const isTarget = container.name === shape.container;
  const guarded = isTarget && shape.mayWrite ? [] : shape.guarded;
  const added = Object.entries((isTarget && shape.env) || {});
  const env = [
    ...(container.env ?? [])
      .filter(({ name }) => !added.some(([other]) => other === name))
      .map((each) => withLabelValue(each, original)),
    ...added.map(([name, value]) => ({ name, value })),
  ];
  const copy = {
    ...kept,
    env: env.length > 0 ? env : undefined,
    // On the node's network, each declared port is a port of the node.
    ports: original.spec?.hostNetwork ? undefined : ports?.map(({ hostPort, ...port }) => port),
    // A hook before the stop may take the original out of a registry.
    lifecycle: container.lifecycle?.postStart && { postStart: container.lifecycle.postStart },
    volumeMounts: container.volumeMounts?.map((mount) =>
      guarded.includes(mount.name) ? { ...mount, readOnly: true } : mount,
    ),
  };
  if (!isTarget || !shape.command) return copy;
  return {
    ...copy,
    command: [...shape.command],
    args: undefined,
    lifecycle: undefined,
    stdin: true,
    stdinOnce: undefined,
  };
}

type Variable = NonNullable<Container['env']>[number];

/** The copy has none of the original's labels, so a variable that reads one is given its value. */
function withLabelValue(variable: Variable, { metadata }: Pod): Variable {
  const path = variable.valueFrom?.fieldRef?.fieldPath ?? '';
  const key = /^metadata\.labels\['(.+)'\]$/.exec(path)?.[1];
  return key ? { name: variable.name, value: metadata.labels?.[key] ?? '' } : variable;
}
