// What it means to delete an object and create it again, because one of its fields is immutable.
import {
  describeImmutable,
  describeRef,
  isBuiltIn,
  isKind,
  JOB,
  matchesSelector,
  POD,
  isAmong,
  CRON_JOB,
  refKey,
  sameKind,
  SERVICE,
  STATEFUL_SET,
  valueAt,
  withoutNulls,
  withValueAt,
  WORKLOAD_KINDS,
  type FieldPath,
  type KubeObject,
  type Notice,
  type Ref,
  type Service,
  type TypeRef,
} from '../model';
import { keepIgnored } from './apply';
import type { ApplyChange, Change, RestoreChange } from './change';
import { mapChanges, type Plan } from './plan';
import { holdsData } from './pruning';

export type Recreation = (ApplyChange | RestoreChange) & {
  readonly recreates: true;
  readonly before: KubeObject;
};

export function isRecreation(change: Change): change is Recreation {
  return 'recreates' in change && change.recreates === true && change.before !== null;
}

/** A StatefulSet's pods and PVCs stay. So does what a custom resource owns, which may hold data. */
export function keepsDependents(type: TypeRef): boolean {
  return sameKind(type, STATEFUL_SET) || !isBuiltIn(type);
}

export function canRecreate(object: KubeObject): boolean {
  return !holdsData(object) || sameKind(object, STATEFUL_SET);
}

/** `immutable` has, by `refKey`, the fields for which the server refuses an apply. */
export function recreating(plan: Plan, immutable: ReadonlyMap<string, readonly string[]>): Plan {
  const revised = mapChanges(plan, (change) => {
    const fields = immutable.get(refKey(change.ref));
    if (!fields || change.type !== 'apply' || !change.before) return change;
    const why = describeImmutable(fields);
    const notice = recreationNotice(change.ref, why, change.before, change.object);
    return { ...change, recreates: true, notices: [notice, ...(change.notices ?? [])] };
  });
  const { madeFrom } = plan;
  if (madeFrom?.inputs.type !== 'application') return revised;
  const inputs = { ...madeFrom.inputs, plan: recreating(madeFrom.inputs.plan, immutable) };
  return { ...revised, madeFrom: { ...madeFrom, inputs } };
}

/** `why` completes "It is deleted and created again, because …". */
export function recreationNotice(
  ref: Ref,
  why: string,
  live: KubeObject,
  wanted: KubeObject,
): Notice {
  const { finalizers = [] } = live.metadata;
  const sentences = [
    `${describeRef(ref)} is deleted and created again, because ${why}.`,
    ...consequencesOf(live, wanted),
    'Fields that others have set on it are lost.',
    ...(finalizers.length > 0
      ? [`The new one must wait for the finalizers of the old: ${finalizers.join(', ')}.`]
      : []),
  ];
  return { code: 'Recreated', ref, message: sentences.join(' ') };
}

function consequencesOf(live: KubeObject, wanted: KubeObject): string[] {
  if (isKind(live, STATEFUL_SET) && isKind(wanted, STATEFUL_SET)) {
    const selector = wanted.spec?.selector;
    return selector && !matchesSelector(selector, live.spec?.template.metadata?.labels ?? {})
      ? [
          'Its pods and PVCs are kept, but the new selector does not match those pods. Each is replaced only once you delete it.',
        ]
      : ['Its pods and PVCs are kept. A PVC that exists does not change with its template.'];
  }
  if (keepsDependents(live)) return ['The objects that it owns are kept, and lose their owner.'];
  if (sameKind(live, JOB)) return ['Its pods and their logs are deleted, and it runs again.'];
  if (isAmong(live, [CRON_JOB, ...WORKLOAD_KINDS]))
    return ['All of its pods are deleted at once, and so is its rollout history.'];
  if (sameKind(live, POD)) return ['The files of its containers and emptyDir volumes are lost.'];
  if (!isKind(live, SERVICE) || !isKind(wanted, SERVICE)) return [];
  const address = live.spec?.clusterIP;
  const isKept = (wanted.spec?.clusterIP ?? (keepsClusterIp(live, wanted) && address)) === address;
  return [
    'It takes no traffic in between.',
    ...(address && address !== 'None'
      ? [`It ${isKept ? 'keeps' : 'loses'} its cluster IP ${address}.`]
      : []),
    ...(live.spec?.type === 'LoadBalancer'
      ? ['Its load balancer is deleted, and a new one may have another address.']
      : []),
  ];
}

/** The object to create, and those of its fields that come from the old one and not from the source. */
export function successorOf(change: Recreation): { object: KubeObject; inherited: FieldPath[] } {
  const { before } = change;
  // No other owner will be there to hold an ignored field.
  const unowned = { ...before, metadata: { ...before.metadata, managedFields: [] } };
  const wanted = withoutNulls(
    change.type === 'apply' ? keepIgnored(change, unowned) : change.object,
  );
  const fields = inheritable(before, wanted).filter(
    ([path, value]) => value !== undefined && valueAt(wanted, path) === undefined,
  );
  return {
    object: fields.reduce(
      (object, [path, value]) => withValueAt(object, path, value) as KubeObject,
      wanted,
    ),
    inherited: fields.map(([path]) => path),
  };
}

type Field = readonly [path: FieldPath, value: unknown];

/** A source leaves these to an autoscaler or to the server, and others rely on their values. */
function inheritable(live: KubeObject, wanted: KubeObject): Field[] {
  const asLive = (...path: string[]): Field => [path, valueAt(live, path)];
  if (isAmong(live, WORKLOAD_KINDS)) return [asLive('spec', 'replicas')];
  if (!isKind(live, SERVICE) || !isKind(wanted, SERVICE)) return [];
  const { type = '', ports = [] } = wanted.spec ?? {};
  const nodePorts = ports.map(({ port, protocol = 'TCP' }, index): Field => {
    const old = live.spec?.ports?.find((each) => each.port === port && each.protocol === protocol);
    const isTaken = ports.some(({ nodePort }) => nodePort === old?.nodePort);
    return [['spec', 'ports', index, 'nodePort'], isTaken ? undefined : old?.nodePort];
  });
  return [
    ...(keepsClusterIp(live, wanted) ? [asLive('spec', 'clusterIP')] : []),
    ...(['NodePort', 'LoadBalancer'].includes(type) ? nodePorts : []),
  ];
}

function keepsClusterIp(live: Service, wanted: Service): boolean {
  const first = (service: Service, list: string) => valueAt(service, ['spec', list, 0]);
  const family = first(live, 'ipFamilies');
  return (
    live.spec?.clusterIP !== 'None' &&
    wanted.spec?.type !== 'ExternalName' &&
    first(wanted, 'clusterIPs') === undefined &&
    (first(wanted, 'ipFamilies') ?? family) === family
  );
}

/** The fields of `successor` with an address or a port that `live` holds until it is deleted. */
export function stillAllocated(successor: KubeObject, live: KubeObject): FieldPath[] {
  if (!isKind(successor, SERVICE) || !isKind(live, SERVICE)) return [];
  const { clusterIP, ports = [] } = successor.spec ?? {};
  const isSameIp = clusterIP !== 'None' && clusterIP === live.spec?.clusterIP;
  const held = new Set<unknown>(live.spec?.ports?.flatMap(({ nodePort }) => nodePort ?? []));
  held.add(valueAt(live, ['spec', 'healthCheckNodePort']) ?? null);
  const portPaths = [
    ['spec', 'healthCheckNodePort'],
    ...ports.map((_, index) => ['spec', 'ports', index, 'nodePort']),
  ];
  return [
    ...(isSameIp ? ['clusterIP', 'clusterIPs'].map((key) => ['spec', key]) : []),
    ...portPaths.filter((path) => held.has(valueAt(successor, path))),
  ];
}
