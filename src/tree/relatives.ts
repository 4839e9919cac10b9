import { healthIcon } from '../editor/ui/health-icon';
import {
  describeUnread,
  isLacking,
  LiveLookup,
  relativeGroups,
  remarkOn,
  Verdicts,
  type Ref,
  type Row,
} from '../ops';
import { branchOf, freshnessNodes, noteNode, Pager } from './branches';
import type { Branch, TreeNode } from './node';
import type { TreeScope } from './scope';

type NodeMaker = (scope: TreeScope, ref: Ref, row: Row | null | undefined) => TreeNode;

/** What an object uses, what uses it, and what exposes it. */
export function relativesBranch(
  scope: TreeScope,
  ref: Ref,
  nodeOf: NodeMaker,
  changed: () => void,
): Branch {
  const live = new LiveLookup(scope.cluster, changed);
  const verdicts = new Verdicts(scope.cluster, changed);
  const pager = new Pager(changed);
  let shown: TreeNode[] | undefined;
  const children = () => {
    const looked = live.look((lookup) => {
      const object = lookup.get(ref);
      return object ? relativeGroups(object, lookup) : [];
    });
    if (!looked) return shown;
    const all = looked.found.flatMap(({ title, relatives }) =>
      relatives.map((relative) => ({ title, relative })),
    );
    const nodes = pager.page(all, ({ title, relative }) => {
      const node = nodeOf(
        scope,
        relative.ref,
        relative.missing
          ? null
          : relative.object && verdicts.ofObject(relative.object, looked.freshness),
      );
      const [what, remark] = [`${title} · ${relative.ref.kind}`, remarkOn(relative)];
      return {
        ...node,
        key: `${title} ${node.key}`,
        description: (relative.missing ? [remark, what] : [what, remark])
          .filter(Boolean)
          .join(' · '),
        ...(isLacking(relative) && { icon: healthIcon('failed') }),
      };
    });
    const isKnownEmpty = nodes.length === 0 && looked.freshness.state === 'live';
    const note = describeUnread(looked) ?? (isKnownEmpty && 'Nothing uses it, and it uses nothing');
    return (shown = [
      ...freshnessNodes(looked.freshness),
      ...nodes,
      ...(note ? [noteNode(note)] : []),
    ]);
  };
  return branchOf(children, live, verdicts);
}
