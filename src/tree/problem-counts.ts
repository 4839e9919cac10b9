import * as vscode from 'vscode';
import { Attention, type KindInNamespace, type ProblemCount } from '../editor/health/attention';
import type { Services } from '../editor/window/services';
import { count } from '../ops';
import type { TreeNode } from './node';

const SEVERITY_COLOURS: Record<ProblemCount['severity'], string> = {
  error: 'list.errorForeground',
  warning: 'list.warningForeground',
};

/** Has a row of the Clusters view say how many problems lie below it, in their worst one's colour. */
export function withProblemCount(
  node: TreeNode,
  { services, cluster }: { services: Services; cluster: { key: string } },
  isBelow: (place: KindInNamespace) => boolean,
): TreeNode {
  const problems = services.use(Attention).countOn(cluster.key, isBelow);
  if (!problems) return node;
  const colour = new vscode.ThemeColor(SEVERITY_COLOURS[problems.severity]);
  return {
    ...node,
    description: [count(problems.count, 'problem'), node.description].filter(Boolean).join(' · '),
    icon: node.icon && new vscode.ThemeIcon(node.icon.id, colour),
  };
}
