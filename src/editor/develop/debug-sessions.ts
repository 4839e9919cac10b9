import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import {
  attachConfiguration,
  OpsError,
  RUNTIMES,
  type DebugTarget,
  type Disposable,
  type PinnedForward,
  type Runtime,
  type SourceMatch,
} from '../../ops';
import { OpenSessions } from '../pods/open-sessions';
import { offering } from '../ui/notify';
import { clusterLabel } from '../ui/text';
import type { Services } from '../window/services';

/** The key by which a session's configuration is known as one of ours. */
const MARK = 'kubeopsAttachment';

interface Attaching {
  readonly target: DebugTarget;
  readonly forward: PinnedForward;
  readonly sources: SourceMatch;
  /** It is disposed of when the session ends, or does not start. So is the forward. */
  readonly holds?: Disposable;
}

/** Refuses before anything is done to a pod, if the editor could not debug it anyway. */
export function requireDebugger(runtime: Runtime): void {
  if (!vscode.workspace.isTrusted)
    throw new OpsError('Blocked', 'VS Code debugs only in a trusted workspace.');
  const { debugType, extension, title } = RUNTIMES[runtime];
  const isProvided = vscode.extensions.all.some(({ packageJSON }) => {
    const { contributes } = packageJSON as { contributes?: { debuggers?: { type?: string }[] } };
    return contributes?.debuggers?.some(({ type }) => type === debugType);
  });
  if (isProvided) return;
  const message = `Debugging ${title} needs the extension "${extension.title}" (${extension.id}), which is not installed or not enabled.`;
  throw offering(new OpsError('NotFound', message), {
    'Show Extension': () =>
      vscode.commands.executeCommand('workbench.extensions.search', `@id:${extension.id}`),
  });
}

/** The debug sessions that are attached to pods. */
export class PodDebugSessions implements vscode.Disposable {
  readonly #open = new Map<unknown, { session?: vscode.DebugSession; release(): void }>();
  readonly #listening: vscode.Disposable;

  constructor(private readonly services: Services) {
    const own = ({ configuration, parentSession }: vscode.DebugSession) =>
      parentSession ? undefined : this.#open.get(configuration[MARK]);
    this.#listening = vscode.Disposable.from(
      vscode.debug.onDidStartDebugSession((session) => {
        const attachment = own(session);
        if (attachment) attachment.session = session;
      }),
      vscode.debug.onDidTerminateDebugSession((session) => own(session)?.release()),
    );
  }

  /** Gives what ends the session. */
  async start({ target, forward, sources, holds }: Attaching): Promise<() => Promise<void>> {
    const { cluster, ref } = target.access.permit;
    const { mapping } = sources;
    const id = randomUUID();
    const release = () => {
      if (!this.#open.delete(id)) return;
      for (const each of [listed, forward, holds]) each?.dispose();
    };
    const stop = async () => {
      const session = this.#open.get(id)?.session;
      if (session) await vscode.debug.stopDebugging(session);
      release();
    };
    this.#open.set(id, { release });
    const listed = this.services
      .use(OpenSessions)
      .add({ kind: 'debug session', cluster, close: () => void stop() });
    try {
      const label = clusterLabel(cluster.alias, await cluster.connection.protection());
      const folder =
        (mapping && vscode.workspace.getWorkspaceFolder(vscode.Uri.file(mapping.localRoot))) ??
        vscode.workspace.workspaceFolders?.[0];
      const configuration = {
        ...attachConfiguration(target.runtime, forward.port, mapping),
        name: `${label} · ${ref.name}`,
        [MARK]: id,
      };
      const options = { suppressSaveBeforeStart: true };
      if (await vscode.debug.startDebugging(folder, configuration, options)) return stop;
      const message = `The debugger did not attach to ${ref.name}.`;
      throw new OpsError('Failed', message, { ref, hint: forward.problem() });
    } catch (error) {
      release();
      throw error;
    }
  }

  dispose(): void {
    this.#listening.dispose();
    for (const attachment of [...this.#open.values()]) attachment.release();
  }
}
