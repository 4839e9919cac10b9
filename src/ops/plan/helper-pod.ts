// A helper pod is one that Kube Ops starts for a person, and deletes when they are done with it.
import { randomBytes } from 'node:crypto';
import type { Cluster } from '../cluster';
import {
  count,
  describeRef,
  FIELD_MANAGER,
  POD,
  refOf,
  type KubeObject,
  type Notice,
  type Outcome,
  type PodSpec,
  type Ref,
} from '../model';
import type { Plan } from './plan';
import { planOne } from './single';
import type { UndoPlan } from './undo';

const HELPER_LABEL = 'kubeops/helper';
const LIFETIME_HOURS = 4;
/** With its suffix, a name must still be a host's name. */
const LONGEST_STEM = 57;

/** A container that ends when the first client to attach has gone. What is run there runs beside that. */
export const HELD_CONTAINER = {
  command: ['sh', '-c', 'read -r line || true'],
  stdin: true,
  stdinOnce: true,
};

export function isHelperPod({ metadata }: KubeObject): boolean {
  return metadata.labels?.[HELPER_LABEL] !== undefined;
}

export interface HelperPodRequest {
  readonly verb: string;
  readonly title: string;
  /** The value of its label: `debug-copy`. */
  readonly purpose: string;
  readonly namespace: string | undefined;
  /** The start of its name, which gets a random end. */
  readonly stem: string;
  readonly spec: PodSpec;
  /** The container that the person will use. */
  readonly container: string;
  readonly annotations?: Record<string, string>;
  readonly notices?: readonly Notice[];
}

export interface HelperPodPlan {
  readonly plan: Plan;
  readonly ref: Ref;
  readonly container: string;
}

/** The pod never restarts, and the kubelet stops it in time even if nobody deletes it. */
export function planHelperPod(cluster: Cluster, request: HelperPodRequest): HelperPodPlan {
  const { verb, title, purpose, namespace, stem, container, annotations, notices = [] } = request;
  const name = `${stem.slice(0, LONGEST_STEM).replace(/[.-]+$/, '')}-${randomBytes(3).toString('hex').slice(1)}`;
  const labels = { 'app.kubernetes.io/managed-by': FIELD_MANAGER, [HELPER_LABEL]: purpose };
  const spec: PodSpec = {
    ...request.spec,
    restartPolicy: 'Never',
    activeDeadlineSeconds: LIFETIME_HOURS * 3600,
    // With 0, the pod would be gone from the API before its processes are.
    terminationGracePeriodSeconds: 1,
  };
  const object = { ...POD, metadata: { name, namespace, labels, annotations }, spec };
  const ref = refOf(cluster.alias, object);
  const ending: Notice = {
    code: 'NotJournalled',
    ref,
    message: `What is run in ${describeRef(ref)} cannot be undone. It stops after ${count(LIFETIME_HOURS, 'hour')} at the latest.`,
  };
  const plan = planOne(cluster, verb, title, {
    type: 'create',
    ref,
    before: null,
    object,
    notices: [...notices, ending],
  });
  return { plan, ref, container };
}

/**
 * Deletes the pod that `created` tells of, and never another of its name. To the journal this undoes
 * the creation, so that a later Undo passes over both.
 */
export function planHelperPodRemoval(
  cluster: Cluster,
  created: Pick<Outcome, 'ref' | 'object' | 'changeId'>,
): UndoPlan {
  const { ref, object: before, changeId = '' } = created;
  const plan = planOne(cluster, 'delete', `Delete helper ${describeRef(ref)}`, {
    type: 'delete',
    ref,
    before,
    propagationPolicy: 'Background',
  });
  return { ...plan, undoes: changeId, leaves: 0 };
}
