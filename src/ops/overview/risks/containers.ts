import type { Named } from '../../cluster';
import {
  age,
  count,
  formatQuantity,
  isNearLimit,
  percentOf,
  qualifiedName,
  type Usage,
} from '../../model';
import type { PodSummary } from '../pods';
import { byWorkload, type Risk } from './risk';

const DAY_MS = 86_400_000;

/** `usage` is by the pod's `namespace/name`. */
export function memoryRisks(
  pods: readonly PodSummary[],
  usage: ReadonlyMap<string, Usage>,
): Risk<Named>[] {
  const near = pods.flatMap((pod) => {
    const whole = usage.get(qualifiedName(pod.metadata));
    if (!whole || !isNearLimit(whole)) return [];
    const container = whole.parts?.find(isNearLimit);
    const { memory } = container ?? whole;
    return { pod, container: container?.name, memory, percent: percentOf(memory, 'limit') ?? 0 };
  });
  return byWorkload(near).map((all) => {
    const { pod, container, memory, percent } = all.reduce((a, b) =>
      b.percent > a.percent ? b : a,
    );
    const limit = formatQuantity('memory', memory.limit ?? 0);
    const reason = `${nameOf(pod, container)} uses ${percent}% of its memory limit of ${limit}.`;
    return { ref: pod.workload, cause: 'memory', reason: reason + alsoIn(all) };
  });
}

export function restartRisks(pods: readonly PodSummary[], now: number): Risk<Named>[] {
  const recent = pods.flatMap((pod) =>
    pod.restarts
      .filter(({ time }) => now - Date.parse(time) < DAY_MS)
      .map((each) => ({ pod, ...each })),
  );
  return byWorkload(recent).map((all) => {
    const { pod, container, time, total, reason } = all.reduce((a, b) => (b.time > a.time ? b : a));
    const details = [reason, total > 1 && `${count(total, 'restart')} in all`]
      .filter(Boolean)
      .join(', ');
    const restarted = `${nameOf(pod, container)} restarted ${age(time, now)} ago${details && ` (${details})`}.`;
    return { ref: pod.workload, cause: 'restarts', reason: restarted + alsoIn(all) };
  });
}

function nameOf({ metadata, workload }: PodSummary, container: string | undefined): string {
  if (!container) return `Pod ${metadata.name}`;
  return workload.name === metadata.name
    ? `Container ${container}`
    : `Container ${container} of pod ${metadata.name}`;
}

function alsoIn(all: readonly { readonly pod: PodSummary }[]): string {
  const others = new Set(all.map(({ pod }) => pod)).size - 1;
  return others > 0 ? ` This also affects ${count(others, 'other pod')}.` : '';
}
