import { requireObject, type Cluster } from '../cluster';
import { describeRef, NODE, OpsError, type Ref } from '../model';
import { HELD_CONTAINER, planHelperPod, type HelperPodPlan } from './helper-pod';

interface NodeShellOptions {
  readonly image: string;
  /** Where the pod goes. */
  readonly namespace: string;
  readonly privileged: boolean;
}

/** A pod like that of `kubectl debug node`: in the node's namespaces, with the node's root at `/host`. */
export async function planNodeShell(
  cluster: Cluster,
  ref: Ref,
  { image, namespace, privileged }: NodeShellOptions,
  signal: AbortSignal,
): Promise<HelperPodPlan> {
  const node = await requireObject(cluster, { ...NODE, name: ref.name }, signal);
  if (node.status?.nodeInfo?.operatingSystem === 'windows')
    throw new OpsError('InvalidArgument', `${describeRef(ref)} runs Windows, not Linux.`, { ref });
  const container = {
    ...HELD_CONTAINER,
    name: 'shell',
    image,
    securityContext: { privileged },
    volumeMounts: [{ name: 'host', mountPath: '/host' }],
  };
  const message = `The shell is root on ${describeRef(ref)}, with its files, processes and network${privileged ? ', and is privileged' : ''}.`;
  return planHelperPod(cluster, {
    verb: 'nodeShell',
    title: `Open a shell on ${describeRef(ref)}, through a pod of ${image} in ${namespace}`,
    purpose: 'node-shell',
    namespace,
    stem: `shell-${ref.name.replaceAll('.', '-')}`,
    container: container.name,
    notices: [{ code: 'HelperPod', ref, message }],
    spec: {
      nodeName: ref.name,
      hostPID: true,
      hostIPC: true,
      hostNetwork: true,
      tolerations: [{ operator: 'Exists' }],
      automountServiceAccountToken: false,
      containers: [container],
      volumes: [{ name: 'host', hostPath: { path: '/' } }],
    },
  });
}
