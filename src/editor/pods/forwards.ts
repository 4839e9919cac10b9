import * as vscode from 'vscode';
import { Emitter, OpsError, type PortForward } from '../../ops';

const TLS_PORTS = [443, 8443];

/** The window's port-forwards, by local port. */
export class Forwards implements vscode.Disposable {
  readonly #byPort = new Map<number, PortForward>();
  readonly #changed = new Emitter();
  readonly onDidChange = this.#changed.event;

  get all(): PortForward[] {
    return [...this.#byPort.values()];
  }

  add(forward: PortForward): void {
    this.#byPort.set(forward.localPort, forward);
    forward.onDidChange(() => this.#changed.fire());
    this.#changed.fire();
  }

  require(localPort: number): PortForward {
    const forward = this.#byPort.get(localPort);
    if (!forward) throw new OpsError('NotFound', `Local port ${localPort} is not being forwarded.`);
    return forward;
  }

  stop(forward: PortForward): void {
    forward.dispose();
    this.#byPort.delete(forward.localPort);
    this.#changed.fire();
  }

  dispose(): void {
    for (const forward of this.#byPort.values()) forward.dispose();
  }
}

function localUri({ port, localPort }: PortForward): vscode.Uri {
  return vscode.Uri.parse(
    `${TLS_PORTS.includes(port) ? 'https' : 'http'}://127.0.0.1:${localPort}`,
  );
}

/** In a remote window the port is on the remote machine, and the editor says how to reach it. */
export async function externalAddress(forward: PortForward): Promise<string> {
  return (await vscode.env.asExternalUri(localUri(forward))).toString(true);
}

/** `openExternal` applies `asExternalUri` itself. */
export async function openInBrowser(forward: PortForward): Promise<void> {
  await vscode.env.openExternal(localUri(forward));
}
