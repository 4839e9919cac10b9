import { healthIcon } from '../editor/health-icon';
import {
  containersOf,
  POD,
  qualifiedName,
  selectionOf,
  type ContainerSummary,
  type Ref,
  type Resource,
} from '../ops';
import { branchOf, loadingBranch, withFeedState } from './branches';
import type { Branch, TreeNode } from './node';
import type { Scope } from './scope';
import { tooltip } from './tooltip';
import { traitsOf } from './traits';

export function containersBranch(scope: Scope, ref: Ref, changed: () => void): Branch {
  return loadingBranch(changed, async (signal) => {
    const resource = await scope.cluster.discovery.require(POD, signal);
    const subscription = scope.cluster.store.subscribe(selectionOf({ ...ref, ...POD }), changed);
    const { feed } = subscription;
    const rows = () => {
      const pod = feed.items.get(qualifiedName(ref));
      return pod
        ? containersOf(pod).map((container) => containerNode(scope, resource, ref, container))
        : [];
    };
    return branchOf(() => withFeedState(feed, rows), subscription);
  });
}

function containerNode(
  scope: Scope,
  resource: Resource,
  pod: Ref,
  container: ContainerSummary,
): TreeNode {
  const { name, role, image, health, restarts } = container;
  const subject = {
    cluster: scope.cluster.key,
    type: POD,
    namespace: pod.namespace,
    name: pod.name,
    container: name,
  };
  return {
    key: name,
    label: name,
    description: [role, health.reason, restarts > 0 && `restarts ${restarts}`, image]
      .filter(Boolean)
      .join(' · '),
    icon: healthIcon(health.state),
    spoken: health.state,
    traits: traitsOf(['container'], [scope.protection], resource),
    subject,
    tooltip: () =>
      tooltip(`Container ${name} of ${qualifiedName(pod)}`, [
        ['State', health.reason],
        ['Message', container.message],
        ['Image', image],
        ['Restarts', String(restarts)],
      ]),
  };
}
