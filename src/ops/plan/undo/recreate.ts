import { ownersOf, pathIn, type Steps } from '../../fields';
import {
  describeRef,
  groupKind,
  isKind,
  isRecord,
  JOB,
  SERVICE,
  valueAt,
  withoutServerFields,
  type KubeObject,
  type Ref,
} from '../../model';
import { deletesItsPvcs } from '../pruning';

const CONTROL_PLANE = [
  'kube-controller-manager',
  'kube-scheduler',
  'kube-apiserver',
  'kubelet',
  'k3s',
];

/** Whether a person or their tool set the field, and not the cluster itself. */
export function isUserSet(object: KubeObject, steps: Steps): boolean {
  return ownersOf(object, steps).some((manager) => !CONTROL_PLANE.includes(manager));
}

const spec = (...keys: string[]) => keys.map((key) => ['f:spec', `f:${key}`]);

/** What the cluster chooses unless the user does, and has released or would refuse by now. */
const ASSIGNED: Record<string, readonly Steps[] | undefined> = {
  Pod: spec('nodeName'),
  PersistentVolumeClaim: spec('volumeName'),
  PersistentVolume: spec('claimRef'),
  Service: spec('healthCheckNodePort'),
};

const ASSIGNED_ANNOTATION =
  /^(deployment|pv|volume(\.beta)?)\.kubernetes\.io\/|^deprecated\.daemonset\./;
const JOB_LABEL = /^(batch\.kubernetes\.io\/)?controller-uid$/;

/** Completes "Kind name is recreated …". */
const LOSSES: Record<string, string | undefined> = {
  Namespace: 'without its contents',
  'CustomResourceDefinition.apiextensions.k8s.io': 'without the objects of its kind',
  PersistentVolumeClaim: "without its volume's data, unless that volume was retained",
  PersistentVolume: 'without its data, unless its reclaim policy was Retain',
  Pod: 'without the files of its containers and emptyDir volumes',
  Service: 'with a new cluster IP and node ports, unless its spec set them',
  ServiceAccount: 'with a new identity, so its old tokens stay invalid',
  'Job.batch': 'as a new Job, which runs again',
  'Deployment.apps': 'with new pods and without its rollout history',
  'StatefulSet.apps': 'with new pods and without its rollout history',
  'DaemonSet.apps': 'with new pods and without its rollout history',
};

/** What a deleted object does not get back by being created again. */
export function describeLoss(ref: Ref, object: KubeObject): string | undefined {
  const loss = deletesItsPvcs(object)
    ? 'without the data of its PVCs, unless their volumes were retained'
    : LOSSES[groupKind(object)];
  return loss && `${describeRef(ref)} is recreated ${loss}.`;
}

/** A deleted object as it can be created again. Owners in `gone` would have it collected at once. */
export function recreatable(
  deleted: KubeObject,
  gone: ReadonlySet<string | undefined>,
): KubeObject {
  const object = structuredClone(withoutServerFields(deleted));
  const { metadata } = object;
  dropKeys(metadata, /^deletion/);
  dropKeys(metadata.annotations, ASSIGNED_ANNOTATION);
  dropKeys(object.spec, /^ephemeralContainers$/);
  metadata.ownerReferences &&= metadata.ownerReferences.filter(({ uid }) => !gone.has(uid));
  for (const steps of assignedIn(deleted)) {
    const path = pathIn(object, steps);
    const holder = valueAt(object, path.slice(0, -1));
    if (path.length === steps.length && isRecord(holder) && !isUserSet(deleted, steps))
      Reflect.deleteProperty(holder, String(path.at(-1)));
  }
  if (isKind(object, JOB) && object.spec && !object.spec.manualSelector) {
    delete object.spec.selector;
    dropKeys(metadata.labels, JOB_LABEL);
    dropKeys(object.spec.template.metadata?.labels, JOB_LABEL);
  }
  return object;
}

function assignedIn(object: KubeObject): readonly Steps[] {
  const always = ASSIGNED[groupKind(object)] ?? [];
  if (!isKind(object, SERVICE)) return always;
  const nodePorts = (object.spec?.ports ?? []).map(({ port, protocol }) => [
    'f:spec',
    'f:ports',
    `k:${JSON.stringify({ port, protocol })}`,
    'f:nodePort',
  ]);
  return [
    ...always,
    ...nodePorts,
    ...(object.spec?.clusterIP === 'None' ? [] : spec('clusterIP', 'clusterIPs')),
  ];
}

function dropKeys(map: unknown, pattern: RegExp): void {
  if (!isRecord(map)) return;
  for (const key of Object.keys(map)) if (pattern.test(key)) Reflect.deleteProperty(map, key);
}
