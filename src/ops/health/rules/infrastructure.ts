import type {
  Ingress,
  KubeNode,
  KubeObject,
  PersistentVolume,
  PersistentVolumeClaim,
  Service,
} from '../../model';
import {
  conditionOf,
  conditionsOf,
  reasonIn,
  failed,
  failing,
  isTrue,
  progressing,
  ready,
  unknown,
  type Health,
} from '../health';

export function loadBalancerHealth({ status }: Service | Ingress): Health {
  const [entry] = status?.loadBalancer?.ingress ?? [];
  return entry
    ? ready(`Served at ${entry.hostname ?? entry.ip ?? 'its load balancer'}`)
    : progressing('No load balancer address yet');
}

/** All that a Service says by itself. The rest is in its EndpointSlices. */
export function serviceHealth(service: Service): Health {
  const { type, selector = {}, externalName = '' } = service.spec ?? {};
  if (type === 'ExternalName') return ready(`An alias of ${externalName}`);
  const balancer = type === 'LoadBalancer' ? loadBalancerHealth(service) : undefined;
  if (balancer?.state === 'progressing') return balancer;
  if (Object.keys(selector).length === 0) return ready('It has no selector');
  return unknown('It depends on its endpoints');
}

export function pvcHealth({ spec, status }: PersistentVolumeClaim): Health {
  if (status?.phase === 'Bound') return ready(`Bound to ${spec?.volumeName ?? 'a volume'}`);
  return status?.phase === 'Lost'
    ? failed('Its volume is lost')
    : progressing('Not bound to a volume yet');
}

export function volumeHealth({ status = {} }: PersistentVolume): Health {
  const { phase = 'Pending' } = status;
  if (phase === 'Failed') return failed(reasonIn(status, 'It could not be reclaimed'));
  if (phase === 'Released') return progressing('Released by its PVC, and not reclaimed yet');
  return phase === 'Pending' ? progressing(phase) : ready(phase);
}

export function nodeHealth(node: KubeNode): Health {
  const condition = conditionOf(node, 'Ready');
  if (!condition) return progressing('Its kubelet has not reported yet');
  if (isTrue(condition)) return ready(node.spec?.unschedulable ? 'Ready, and cordoned' : 'Ready');
  return failing(reasonIn(condition, 'Not ready'));
}

const PRESSURES: Partial<Record<string, string>> = {
  DiskPressure: 'is under disk pressure, and evicts pods',
  MemoryPressure: 'is under memory pressure, and evicts pods',
  PIDPressure: 'is short of process IDs, and evicts pods',
  NetworkUnavailable: 'has no working network',
};

/** What is wrong with a node that still says `Ready`. The words complete "The node …". */
export function pressuresOf(node: KubeObject) {
  return conditionsOf(node).flatMap((condition) => {
    const words = PRESSURES[condition.type];
    return words && isTrue(condition) ? { condition, words } : [];
  });
}

export function crdHealth(crd: KubeObject): Health {
  const names = conditionOf(crd, 'NamesAccepted');
  if (names?.status === 'False')
    return failed(reasonIn(names, 'Its names conflict with another CRD'));
  return isTrue(conditionOf(crd, 'Established'))
    ? ready('Established')
    : progressing('Not established yet');
}

export function apiServiceHealth(service: KubeObject): Health {
  const available = conditionOf(service, 'Available');
  if (!available) return progressing('Not checked yet');
  return isTrue(available) ? ready('Available') : failing(reasonIn(available, 'Not available'));
}

/** Scaling is disabled, and not broken, while the target has no replicas. */
export function autoscalerHealth(autoscaler: KubeObject): Health {
  const fault = ['AbleToScale', 'ScalingActive']
    .map((type) => conditionOf(autoscaler, type))
    .find((each) => each?.status === 'False' && each.reason !== 'ScalingDisabled');
  return fault ? failing(reasonIn(fault, 'It cannot scale')) : ready('It reports no problem');
}
