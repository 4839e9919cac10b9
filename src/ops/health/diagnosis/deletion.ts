import { isKind, listSome, NAMESPACE, POD, PVC, type KubeObject } from '../../model';
import { conditionsOf, reasonIn, isTrue } from '../health';
import { pvcNamesOf } from './pvcs';
import type { Finding, DiagnosisContext } from './finding';

export function deletionFindings(context: DiagnosisContext, object: KubeObject): Finding[] {
  const obstacle = obstacleOf(context, object);
  if (!obstacle) return [];
  const { name, deletionTimestamp = '' } = object.metadata;
  return [
    context.finding(
      'Finalizers',
      object,
      `${object.kind} ${name} is being deleted, but ${obstacle}`,
      [`Due to be deleted at ${deletionTimestamp}`],
    ),
  ];
}

function obstacleOf(context: DiagnosisContext, object: KubeObject): string | undefined {
  const { name, namespace, finalizers = [] } = object.metadata;
  if (isKind(object, NAMESPACE)) {
    const remaining = conditionsOf(object).filter(isTrue);
    if (remaining.length > 0)
      return `is not empty yet. ${remaining.map(({ message }) => reasonIn({ message }, '')).join('. ')}`;
    // Pods go first, and until they have, a namespace may have no conditions at all.
    const pods = context.list({ type: POD, namespace: name }) ?? [];
    if (pods.length > 0)
      return `is not empty yet. These pods remain: ${listSome(pods.map(withFinalizers))}`;
  }
  if (isKind(object, PVC)) {
    const users = (context.list({ type: POD, namespace }) ?? []).filter((pod) =>
      pvcNamesOf(pod).includes(name),
    );
    if (users.length > 0)
      return `is kept while these pods use it: ${listSome(users.map(({ metadata }) => metadata.name))}`;
  }
  if (finalizers.length > 0)
    return `waits for these finalizers to be removed: ${finalizers.join(', ')}`;
  // A pod's deletion time is the end of its grace period.
  const isOverdue = Date.parse(object.metadata.deletionTimestamp ?? '') < context.now;
  return isKind(object, POD) && isOverdue
    ? `the node ${object.spec?.nodeName ?? ''} has not reported its containers stopped`
    : undefined;
}

function withFinalizers({ metadata: { name, finalizers = [] } }: KubeObject): string {
  return finalizers.length > 0 ? `${name} (held by ${finalizers.join(', ')})` : name;
}
