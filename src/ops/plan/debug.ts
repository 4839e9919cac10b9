import { randomBytes } from 'node:crypto';
import { requirePod, resolveContainer, type Cluster } from '../cluster';
import {
  blocker,
  containerStatus,
  describeRef,
  isFinished,
  type Container,
  type Pod,
  type Ref,
} from '../model';
import { HELD_CONTAINER } from './helper-pod';
import type { Plan } from './plan';
import { writeStage } from './stage';

const NOBODY = 65_534;

interface DebugOptions {
  readonly image: string;
  /** The container whose processes the new one shares. */
  readonly target?: string;
}

/** Gives the plan, and the name of the container that it adds. */
export async function planDebug(
  cluster: Cluster,
  ref: Ref,
  options: DebugOptions,
  signal: AbortSignal,
): Promise<{ plan: Plan; name: string }> {
  const pod = await requirePod(cluster, ref, signal);
  const targetName = resolveContainer(cluster, pod, options.target);
  const { containers = [], initContainers = [] } = pod.spec ?? {};
  const target = [...containers, ...initContainers].find(({ name }) => name === targetName);
  const name = `debugger-${randomBytes(3).toString('hex')}`;
  const container = {
    name,
    image: options.image,
    ...HELD_CONTAINER,
    // A container that keeps crashing has no processes to share.
    targetContainerName: containerStatus(pod, targetName)?.state?.running && target?.name,
    securityContext: restrictionsOf(pod, targetName),
  };
  const summary = `add ephemeral container ${name} (${options.image})`;
  const plan: Plan = {
    cluster,
    verb: 'debug',
    title: `Add a debug container (${options.image}) to ${describeRef(ref)}`,
    notices: [
      {
        code: 'Irreversible',
        ref,
        message:
          'An ephemeral container cannot be removed. It stays listed until the pod is replaced.',
      },
      {
        code: 'NotJournalled',
        ref,
        message: 'A terminal opens in it. What is run there cannot be undone.',
      },
      ...(isFinished(pod) ? [blocker('Finished', ref, 'it has finished')] : []),
    ],
    stages: [
      writeStage([
        {
          type: 'patch',
          ref,
          before: pod,
          summary,
          subresource: 'ephemeralcontainers',
          patchType: 'strategic',
          patch: { spec: { ephemeralContainers: [container] } },
        },
      ]),
    ],
  };
  return { plan, name };
}

/** The target's user and limits, without its privileges: Pod Security then admits the one as the other. */
function restrictionsOf(pod: Pod, name: string): Container['securityContext'] {
  const {
    containers = [],
    initContainers = [],
    ephemeralContainers = [],
    securityContext,
  } = pod.spec ?? {};
  const target = [...containers, ...initContainers, ...ephemeralContainers].find(
    (each) => each.name === name,
  );
  const { privileged, readOnlyRootFilesystem, procMount, capabilities, ...kept } =
    target?.securityContext ?? {};
  const { runAsUser, runAsNonRoot } = { ...securityContext, ...kept };
  // The target's image may name its user, and the debug image's is root. Newer kubelets report it.
  const reported = containerStatus(pod, name)?.user?.linux?.uid || undefined;
  return {
    ...kept,
    runAsUser: runAsUser ?? reported ?? (runAsNonRoot ? NOBODY : undefined),
    capabilities: capabilities?.drop && { drop: capabilities.drop },
  };
}
