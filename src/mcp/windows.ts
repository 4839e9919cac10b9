import { realpath } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { addAbortSignal } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { isWithinFolder } from '../ops/model/paths';
import {
  connectToWindow,
  recordedWindows,
  type ToolResult,
  type WindowReply,
  type WindowRequest,
  type ToolCall,
  type WindowRecord,
} from './wire';

/** A window that has answered before and is gone now is probably reloading. */
const RELOAD_MS = 20_000;
const RETRY_MS = 250;

/** Those that have one of `places` in a folder, by the order of `places` and then the nearest folder. */
export function windowsFor<T extends WindowRecord>(
  windows: readonly T[],
  places: readonly string[],
): T[] {
  const ranked = places.flatMap((place) =>
    windows
      .flatMap((window) => window.folders.map((folder) => ({ window, folder })))
      .filter(({ folder }) => isWithinFolder(place, folder))
      .sort((a, b) => b.folder.length - a.folder.length)
      .map(({ window }) => window),
  );
  return [...new Set(ranked)];
}

/** The editor's windows, as one agent sees them. */
export class Windows {
  #hasAnswered = false;

  /** `workspace` is the folder that the agent was set up for, if its window had one. */
  constructor(
    private readonly home: string,
    private readonly workspace: string | undefined,
  ) {}

  /** A call that was sent is never sent again, as it may have changed something. */
  async call(
    call: ToolCall,
    onStatus: (status: string) => void,
    signal: AbortSignal,
  ): Promise<ToolResult> {
    const found = await this.#reach(signal);
    if (!found) return { text: this.#advice(), isError: true };
    const { connection, token } = found;
    const request: WindowRequest = { ...call, token };
    addAbortSignal(signal, connection).write(`${JSON.stringify(request)}\n`);
    try {
      for await (const line of createInterface({ input: connection })) {
        const reply = JSON.parse(line) as WindowReply;
        if ('text' in reply) return reply;
        onStatus(reply.status);
      }
    } catch {
      // A connection that breaks says no more than one that ends.
    } finally {
      connection.destroy();
    }
    const text =
      "The editor's window closed before it answered. If this call was a change, read the objects to learn whether it was made.";
    return { text, isError: true };
  }

  async #reach(signal: AbortSignal) {
    const deadline = Date.now() + (this.#hasAnswered ? RELOAD_MS : 0);
    for (;;) {
      for (const window of await this.#candidates()) {
        const connection = await connectToWindow(window);
        this.#hasAnswered = connection !== undefined;
        if (connection) return { connection, token: window.token };
      }
      this.#hasAnswered = false;
      if (Date.now() >= deadline) return undefined;
      await sleep(RETRY_MS, undefined, { signal });
    }
  }

  async #candidates(): Promise<WindowRecord[]> {
    const windows = await recordedWindows(this.home);
    const places = await Promise.all(
      [process.cwd(), this.workspace ?? []].flat().map((path) => realpath(path).catch(() => path)),
    );
    const bare = this.workspace ? [] : windows.filter(({ folders }) => folders.length === 0);
    return [...windowsFor(windows, places), ...bare];
  }

  #advice(): string {
    const folder = this.workspace ?? process.cwd();
    return `No editor window with Kube Ops has ${folder} open. Ask the user to open that folder in the editor, and to run "Kube Ops: Connect an Agent…" there if it is open already. Then call this tool again.`;
  }
}
