// What one pod counts towards a ResourceQuota.
import { matchesSelector, podAmount, type PodSpec, type ResourceQuota } from '../../../model';

const BARE_REQUEST = /^(cpu|memory|ephemeral-storage|hugepages-.+)$/;

/** `name` is a key of the quota's `hard`, such as `limits.memory`. */
export function usageOf(spec: PodSpec, quota: ResourceQuota, name: string): number {
  if (!isInScope(spec, quota)) return 0;
  if (name === 'pods' || name === 'count/pods') return 1;
  const side = name.startsWith('limits.') ? 'limits' : 'requests';
  const isCompute = name.startsWith(`${side}.`) || BARE_REQUEST.test(name);
  return isCompute ? podAmount({ spec }, side, resourceIn(name)) : 0;
}

export function resourceIn(name: string): string {
  return name.replace(/^(requests|limits)\./, '');
}

/** A scope that is not known here holds no pod, so that it raises no alarm. */
function isInScope(spec: PodSpec, quota: ResourceQuota): boolean {
  const { scopes = [], scopeSelector } = quota.spec ?? {};
  const isBestEffort = ['cpu', 'memory'].every(
    (resource) => podAmount({ spec }, 'requests', resource) === 0,
  );
  const scopesOfPod = {
    [spec.activeDeadlineSeconds === undefined ? 'NotTerminating' : 'Terminating']: '',
    [isBestEffort ? 'BestEffort' : 'NotBestEffort']: '',
    ...(spec.priorityClassName && { PriorityClass: spec.priorityClassName }),
  };
  const matchExpressions = [
    ...scopes.map((key) => ({ key, operator: 'Exists' })),
    ...(scopeSelector?.matchExpressions ?? []).map(({ scopeName: key, ...rest }) => ({
      key,
      ...rest,
    })),
  ];
  return matchesSelector({ matchExpressions }, scopesOfPod);
}
