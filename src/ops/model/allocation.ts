import type { Container, Pod, PodSpec } from './api-types';
import { parseQuantity } from './quantity';

/** The names of all resources that a pod has a request or a limit for. */
export function resourcesOf(spec: PodSpec): string[] {
  const amounts = [spec, ...spec.containers, ...(spec.initContainers ?? [])].flatMap(
    ({ resources }) => [resources?.requests, resources?.limits],
  );
  return [...new Set([...amounts, spec.overhead].flatMap((each) => Object.keys(each ?? {})))];
}

/**
 * What the scheduler counts for a pod. Init containers run one at a time, each beside the sidecars
 * declared before it, so a pod needs the most that any one moment of its life needs.
 */
export function podAmount(
  { spec }: Pick<Pod, 'spec'>,
  side: 'requests' | 'limits',
  resource: string,
): number {
  const of = ({ resources }: Container) => parseQuantity(resources?.[side]?.[resource]);
  let sidecars = 0;
  let peak = 0;
  for (const container of spec?.initContainers ?? []) {
    peak = Math.max(peak, sidecars + of(container));
    if (container.restartPolicy === 'Always') sidecars += of(container);
  }
  const running = (spec?.containers ?? []).reduce(
    (sum, container) => sum + of(container),
    sidecars,
  );
  const ofPod = spec?.resources?.[side]?.[resource];
  const amount = ofPod === undefined ? Math.max(peak, running) : parseQuantity(ofPod);
  // No limit stays no limit.
  return side === 'limits' && amount === 0 ? 0 : amount + parseQuantity(spec?.overhead?.[resource]);
}
