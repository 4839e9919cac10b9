import * as vscode from 'vscode';
import { count, groupBy, type Cluster } from '../../ops';
import { notify } from '../ui/notify';
import type { Services } from '../window/services';

/** A connection to a pod that stays open. */
interface Session {
  readonly kind: 'terminal' | 'port-forward' | 'volume' | 'local run' | 'debug session' | 'sync';
  readonly cluster: Cluster;
  close(): void;
}

/** The policy is asked only when a session opens. This closes those of a cluster that becomes read-only. */
export class OpenSessions implements vscode.Disposable {
  readonly #sessions = new Set<Session>();
  readonly #listening: vscode.Disposable;

  constructor(services: Services) {
    this.#listening = services.onDidChangeClusters(() => void this.#enforce());
  }

  /** Dispose of the result when the session ends. */
  add(session: Session): vscode.Disposable {
    this.#sessions.add(session);
    // The level may have risen while it was opening.
    void this.#enforce();
    return new vscode.Disposable(() => this.#sessions.delete(session));
  }

  /** `2 terminals and 1 port-forward`, or an empty text. */
  describeOn(server: string): string {
    return describe(
      [...this.#sessions].filter(({ cluster }) => cluster.connection.server === server),
    );
  }

  dispose(): void {
    this.#listening.dispose();
  }

  async #enforce(): Promise<void> {
    for (const [cluster, sessions] of groupBy([...this.#sessions], (each) => each.cluster)) {
      if ((await cluster.connection.protection()) !== 'readOnly') continue;
      const open = sessions.filter((session) => this.#sessions.delete(session));
      if (open.length === 0) continue;
      notify('warning', `${cluster.alias} is now read-only. Closing ${describe(open)}.`);
      for (const session of open) session.close();
    }
  }
}

function describe(sessions: readonly Session[]): string {
  return [...groupBy(sessions, ({ kind }) => kind)]
    .map(([kind, { length }]) => count(length, kind))
    .join(' and ');
}
