import pLimit from 'p-limit';
import * as vscode from 'vscode';
import type { OfferedTool } from '../../mcp/wire';
import { showError } from '../ui/notify';
import type { Services } from '../window/services';
import { servesMcp } from './access';
import { installServer, mcpHome, workspaceFolders } from './launcher';
import { ToolCallListener, type RunTool } from './listener';

export interface Toolbox {
  /** Those that the user's settings allow now. */
  offered(): OfferedTool[];
  readonly run: RunTool;
}

/** Keeps this window within reach of MCP clients, for as long as the user's setting says so. */
export class McpService implements vscode.Disposable {
  readonly #inTurn = pLimit(1);
  readonly #listening: vscode.Disposable;
  #listener?: ToolCallListener;
  #isDisposed = false;

  constructor(private readonly services: Services) {
    const announce = () =>
      this.#inTurn(() => this.#listener?.announce(workspaceFolders())).catch((error: unknown) =>
        showError(services, error),
      );
    this.#listening = vscode.Disposable.from(
      vscode.workspace.onDidChangeWorkspaceFolders(announce),
      vscode.window.onDidChangeWindowState(({ focused }) => focused && announce()),
    );
  }

  /** Catches up with the settings. */
  update(toolbox: Toolbox): Promise<void> {
    return this.#inTurn(async () => {
      if (servesMcp()) await this.#serve(toolbox);
      if (!servesMcp() || this.#isDisposed) this.#stop();
    });
  }

  dispose(): void {
    this.#isDisposed = true;
    this.#listening.dispose();
    this.#stop();
  }

  async #serve(toolbox: Toolbox): Promise<void> {
    const { context } = this.services;
    const { version } = context.extension.packageJSON as { version: string };
    await installServer(context, { version, tools: toolbox.offered() });
    this.#listener ??= await ToolCallListener.start(mcpHome(context), toolbox.run);
    await this.#listener.announce(workspaceFolders());
  }

  #stop(): void {
    this.#listener?.dispose();
    this.#listener = undefined;
  }
}
