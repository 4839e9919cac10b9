import * as vscode from 'vscode';
import { Forwards, type AwaitedForward } from '../editor/pods/forwards';
import type { Services } from '../editor/window/services';
import { clusterLabel } from '../editor/ui/text';
import { count, describeRef, type PortForward, type Protection } from '../ops';
import { branchOf } from './branches';
import { LiveTree } from './live-tree';
import type { TreeNode } from './node';
import { tooltip } from '../editor/ui/tooltip';
import { FORWARDS_VIEW } from './view-ids';

export const HAS_FORWARDS = 'kubeops.hasForwards';
export const FORWARD_TRAIT = ';forward;';
export const AWAITED_TRAIT = ';awaitedForward;';

const LOOKS = {
  active: ['Active', 'pass', 'testing.iconPassed'],
  refusing: ['Failing', 'warning', 'list.warningForeground'],
  waiting: ['Waiting', 'clock', 'list.warningForeground'],
  reconnecting: ['Reconnecting', 'debug-disconnect', 'list.warningForeground'],
  failed: ['Failed', 'error', 'list.errorForeground'],
} as const;

/** The "Port Forwards" view. It is there for as long as anything is forwarded. */
export class ForwardsView implements vscode.Disposable {
  readonly #forwards: Forwards;
  readonly #held: vscode.Disposable;
  #shown = false;

  constructor(services: Services) {
    const forwards = (this.#forwards = services.use(Forwards));
    const rows = () => [
      ...forwards.all.map((forward) => forwardNode(forward, forwards.protectionOf(forward))),
      ...forwards.awaited.map(awaitedNode),
    ];
    this.#held = vscode.Disposable.from(
      new LiveTree(FORWARDS_VIEW, (changed) => branchOf(rows, forwards.onDidChange(changed))),
      forwards.onDidChange(() => this.#showIfUsed()),
    );
  }

  add(forward: PortForward): Promise<void> {
    return this.#forwards.add(forward);
  }

  restore(): Promise<void> {
    return this.#forwards.restore();
  }

  dispose(): void {
    this.#held.dispose();
  }

  #showIfUsed(): void {
    const used = this.#forwards.all.length + this.#forwards.awaited.length > 0;
    if (used !== this.#shown) void vscode.commands.executeCommand('setContext', HAS_FORWARDS, used);
    this.#shown = used;
  }
}

function forwardNode(forward: PortForward, protection: Protection = 'none'): TreeNode {
  const {
    localPort,
    port,
    state,
    problem,
    connections,
    permit: { ref },
  } = forward;
  const [word, icon, colour] = LOOKS[problem ? 'refusing' : state.type];
  const cluster = clusterLabel(ref.cluster, protection);
  const reason = state.type === 'active' ? problem : state.reason;
  const pod = state.type === 'active' ? `${state.pod}:${state.port}` : undefined;
  return {
    key: String(localPort),
    label: `${localPort} → ${ref.name}:${port}`,
    description: [reason ? `${word}: ${reason}` : word, cluster, pod].filter(Boolean).join(' · '),
    icon: new vscode.ThemeIcon(icon, new vscode.ThemeColor(colour)),
    traits: FORWARD_TRAIT,
    tooltip: () =>
      tooltip(`127.0.0.1:${localPort} to port ${port} of ${describeRef(ref)} on ${cluster}`, [
        [word, reason ?? count(connections, 'open connection')],
        ['Pod', pod],
      ]),
  };
}

function awaitedNode({ localPort, port, ref, reason }: AwaitedForward): TreeNode {
  const [word, icon, colour] = LOOKS.reconnecting;
  return {
    key: String(localPort),
    label: `${localPort} → ${ref.name}:${port}`,
    description: `${word}: ${reason} · ${ref.cluster}`,
    icon: new vscode.ThemeIcon(icon, new vscode.ThemeColor(colour)),
    traits: AWAITED_TRAIT,
    tooltip: () => tooltip(reason),
  };
}
