import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { createServer, type Server, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import {
  connectToWindow,
  recordedWindows,
  WINDOWS_FOLDER,
  type WindowReply,
  type WindowRequest,
  type WindowRecord,
} from '../../mcp/wire';
import { messageOf } from '../../ops';
import { clientName, type Agent } from './agent';
import { replaceFile } from './replace-file';

export type RunTool = (
  name: string,
  input: unknown,
  agent: Agent,
  signal: AbortSignal,
) => Promise<string>;

/** Takes the calls that the MCP server passes to this window. */
export class ToolCallListener {
  readonly #token = randomUUID();
  readonly #server: Server;
  readonly #connections = new Set<Socket>();
  readonly #record: string;

  /** `folder` is a private one for the socket. Global storage would make its path too long. */
  private constructor(
    home: string,
    private readonly folder: string,
    private readonly run: RunTool,
  ) {
    this.#record = join(home, WINDOWS_FOLDER, `${randomUUID()}.json`);
    this.#server = createServer((connection) => this.#accept(connection));
  }

  static async start(home: string, run: RunTool): Promise<ToolCallListener> {
    await forgetKilledWindows(home);
    const listener = new ToolCallListener(home, await mkdtemp(join(tmpdir(), 'kubeops-')), run);
    await once(listener.#server.listen(listener.#socket), 'listening');
    return listener;
  }

  /** Tells the MCP server of this window, and makes it the first choice for its folders. */
  async announce(paths: readonly string[]): Promise<void> {
    const folders = await Promise.all(paths.map((path) => realpath(path).catch(() => path)));
    const record: WindowRecord = { socket: this.#socket, token: this.#token, folders };
    await replaceFile(this.#record, JSON.stringify(record));
  }

  dispose(): void {
    this.#server.close();
    for (const connection of this.#connections) connection.destroy();
    for (const path of [this.#record, this.folder]) rmSync(path, { recursive: true, force: true });
  }

  get #socket(): string {
    const path = join(this.folder, 'mcp');
    return process.platform === 'win32' ? join('\\\\?\\pipe', path) : path;
  }

  #accept(connection: Socket): void {
    const closed = new AbortController();
    const drop = () => connection.destroy();
    this.#connections.add(connection);
    connection.on('close', () => {
      this.#connections.delete(connection);
      closed.abort();
    });
    createInterface({ input: connection.on('error', drop) })
      .on('error', drop)
      .once('line', (line) => void this.#answer(line, connection, closed.signal).catch(drop));
  }

  async #answer(line: string, connection: Socket, signal: AbortSignal): Promise<void> {
    const { token, tool, input, client } = JSON.parse(line) as WindowRequest;
    const send = (reply: WindowReply) => void connection.write(`${JSON.stringify(reply)}\n`);
    const agent = { client: clientName(client), tell: (status: string) => send({ status }) };
    try {
      if (token === this.#token)
        send({ text: await this.run(tool, input, agent, signal), isError: false });
    } catch (error) {
      send({ text: messageOf(error), isError: true });
    }
    connection.end();
  }
}

async function forgetKilledWindows(home: string): Promise<void> {
  for (const window of await recordedWindows(home)) {
    const connection = await connectToWindow(window);
    if (connection) connection.destroy();
    else await rm(window.file, { force: true });
  }
}
