import { listObjects, requireObject, type Cluster } from '../../cluster';
import {
  count,
  formatTaint,
  listSome,
  NODE,
  qualifiedName,
  tolerates,
  refOf,
  type KubeNode,
  type KubeObject,
  type Pod,
  type Taint,
} from '../../model';
import type { PatchChange } from '../change';
import { ifReadable } from '../optional';
import type { Plan } from '../plan';
import { planOne } from '../single';
import { isMirror, podsOn } from './pods';

const MOST_PODS_NAMED = 30;

export async function planTaint(
  cluster: Cluster,
  name: string,
  taint: Taint,
  signal: AbortSignal,
): Promise<Plan> {
  const node = await requireObject(cluster, { ...NODE, name }, signal);
  const text = formatTaint(taint);
  const change = taintsChange(cluster, node, (taints) =>
    taints.some((each) => formatTaint(each) === text)
      ? taints
      : [
          taint,
          ...taints.filter(({ key, effect }) => key !== taint.key || effect !== taint.effect),
        ],
  );
  const warnings =
    taint.effect === 'NoExecute'
      ? evictionWarnings(await ifReadable(listObjects(cluster, podsOn(name), signal)), taint)
      : [];
  return planOne(cluster, 'taint', `Taint Node ${name} with ${text}`, {
    ...change,
    summary: `add the taint ${text}`,
    notices: warnings.map((message) => ({ code: 'Evicts', ref: change.ref, message })),
  });
}

/** Without an effect, it removes every taint that has the key. */
export async function planUntaint(
  cluster: Cluster,
  name: string,
  unwanted: { readonly key: string; readonly effect?: string },
  signal: AbortSignal,
): Promise<Plan> {
  const node = await requireObject(cluster, { ...NODE, name }, signal);
  const text = formatTaint(unwanted);
  const matches = ({ key, effect }: Taint) =>
    key === unwanted.key && effect === (unwanted.effect ?? effect);
  return planOne(cluster, 'untaint', `Remove the taint ${text} from Node ${name}`, {
    ...taintsChange(cluster, node, (taints) => taints.filter((taint) => !matches(taint))),
    summary: `remove the taint ${text}`,
    notices: node.spec?.taints?.some(matches)
      ? []
      : [{ code: 'NothingToDo', message: `Node ${name} has no taint ${text}.` }],
  });
}

/** The list can only be written whole, so the resource version guards what others add to it. */
function taintsChange(
  cluster: Cluster,
  node: KubeNode,
  edit: (taints: Taint[]) => Taint[],
): PatchChange {
  const rebase = (live: KubeObject) => ({
    metadata: { resourceVersion: live.metadata.resourceVersion },
    spec: { taints: edit((live as KubeNode).spec?.taints ?? []) },
  });
  const ref = refOf(cluster.alias, node);
  return { type: 'patch', ref, before: node, patchType: 'merge', patch: rebase(node), rebase };
}

function evictionWarnings(pods: readonly Pod[] | undefined, taint: Taint): string[] {
  const consequence = 'This ignores disruption budgets and cannot be undone.';
  if (!pods) {
    return [
      `Every pod that does not tolerate it is evicted (you may not list them). ${consequence}`,
    ];
  }
  const evicted = pods.flatMap((pod) => {
    const seconds = toleratedSeconds(pod, taint);
    if (seconds === Infinity || isMirror(pod) || pod.metadata.deletionTimestamp) return [];
    return qualifiedName(pod.metadata) + (seconds > 0 ? ` (after ${seconds} s)` : '');
  });
  if (evicted.length === 0) return [];
  const names = listSome(evicted, MOST_PODS_NAMED);
  return [`The taint evicts ${count(evicted.length, 'pod')}: ${names}. ${consequence}`];
}

/** As in the taint controller, the first toleration that matches decides. */
function toleratedSeconds({ spec }: Pod, taint: Taint): number {
  const toleration = spec?.tolerations?.find((each) => tolerates(each, taint));
  return toleration ? (toleration.tolerationSeconds ?? Infinity) : 0;
}
