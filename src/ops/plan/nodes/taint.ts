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

/** Without an effect, it stands for every taint that has the key. */
interface TaintSelector {
  readonly key: string;
  readonly effect?: string;
}

export type TaintEdit = { readonly add: Taint } | { readonly remove: TaintSelector };

export async function planTaint(
  cluster: Cluster,
  name: string,
  taint: Taint,
  signal: AbortSignal,
): Promise<Plan> {
  const node = await requireObject(cluster, { ...NODE, name }, signal);
  const text = formatTaint(taint);
  const change = taintsChange(cluster, node, { add: taint });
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

export async function planUntaint(
  cluster: Cluster,
  name: string,
  unwanted: TaintSelector,
  signal: AbortSignal,
): Promise<Plan> {
  const node = await requireObject(cluster, { ...NODE, name }, signal);
  const text = formatTaint(unwanted);
  return planOne(cluster, 'untaint', `Remove the taint ${text} from Node ${name}`, {
    ...taintsChange(cluster, node, { remove: unwanted }),
    summary: `remove the taint ${text}`,
    notices: node.spec?.taints?.some((each) => matches(each, unwanted))
      ? []
      : [{ code: 'NothingToDo', message: `Node ${name} has no taint ${text}.` }],
  });
}

function taintsChange(cluster: Cluster, node: KubeNode, edit: TaintEdit): PatchChange {
  const [ref, patch] = [refOf(cluster.alias, node), taintsPatch(node, edit)];
  const rebase = { type: 'taints', edit } as const;
  return { type: 'patch', ref, before: node, patchType: 'merge', patch, rebase };
}

/** The list can only be written whole, so the resource version guards what others add to it. */
export function taintsPatch(node: KubeObject, edit: TaintEdit): unknown {
  const taints = edited((node as KubeNode).spec?.taints ?? [], edit);
  return { metadata: { resourceVersion: node.metadata.resourceVersion }, spec: { taints } };
}

function edited(taints: readonly Taint[], edit: TaintEdit): readonly Taint[] {
  if ('remove' in edit) return taints.filter((each) => !matches(each, edit.remove));
  if (taints.some((each) => formatTaint(each) === formatTaint(edit.add))) return taints;
  return [edit.add, ...taints.filter((each) => !matches(each, edit.add))];
}

function matches({ key, effect }: Taint, selector: TaintSelector): boolean {
  return key === selector.key && effect === (selector.effect ?? effect);
}

function evictionWarnings(pods: readonly Pod[] | undefined, taint: Taint): string[] {
  const consequence = 'This ignores PodDisruptionBudgets and cannot be undone.';
  if (!pods) {
    return [
      `Every pod that does not tolerate it is evicted (you are not allowed to list them). ${consequence}`,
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
