import { healthIcon } from '../editor/ui/health-icon';
import {
  containersOf,
  POD,
  qualifiedName,
  selectionOf,
  type ContainerSummary,
  type Ref,
  type Resource,
} from '../ops';
import { branchOf, fixedBranch, loadingBranch, withFeedState } from './branches';
import { filesNode } from './files';
import type { Branch, TreeNode } from './node';
import type { TreeScope } from './scope';
import { tooltip } from '../editor/ui/tooltip';
import { traitsOf } from './traits';

export function containersBranch(scope: TreeScope, ref: Ref, changed: () => void): Branch {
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
  scope: TreeScope,
  resource: Resource,
  pod: Ref,
  container: ContainerSummary,
): TreeNode {
  const { name, role, image, health, restarts, running } = container;
  const subject = {
    cluster: scope.cluster.key,
    type: POD,
    namespace: pod.namespace,
    name: pod.name,
    container: name,
  };
  const place = {
    cluster: subject.cluster,
    namespace: pod.namespace ?? '',
    pod: pod.name,
    container: name,
  };
  const hasFiles = running && scope.protection !== 'readOnly';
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
    expand: hasFiles ? () => fixedBranch([filesNode(scope, place)]) : undefined,
    // A restarted container has new files.
    branchVersion: `${String(hasFiles)} ${restarts}`,
    tooltip: () =>
      tooltip(`Container ${name} of ${qualifiedName(pod)}`, [
        ['State', health.reason],
        ['Message', container.message],
        ['Image', image],
        ['Restarts', String(restarts)],
      ]),
  };
}
