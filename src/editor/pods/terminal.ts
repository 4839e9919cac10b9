import { StringDecoder } from 'node:string_decoder';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import {
  messageWithHint,
  qualifiedName,
  toOpsError,
  type ContainerAccess,
  type Disposable,
  type RemoteProcess,
} from '../../ops';
import { clusterLabel } from '../ui/text';
import type { Services } from '../window/services';
import { OpenSessions } from './open-sessions';

/** The terminal API has no back-pressure, so output is paced to what a terminal can draw. */
const BYTES_PER_MS = 4096;
const DIM = '\x1b[0;2m';
const BOLD = '\x1b[0;1m';

type Start = (signal: AbortSignal) => Promise<RemoteProcess>;

interface TerminalSession {
  readonly start: Start;
  /** Absent if it cannot be started again after it has ended. */
  readonly restart?: Start;
  /** It is disposed of when the terminal closes. */
  readonly holds?: Disposable;
}

/** The terminals that are open in containers. */
export class PodTerminals implements vscode.Disposable {
  readonly #open = new Set<PodTerminal>();

  constructor(private readonly services: Services) {}

  async open(
    { permit: { cluster, ref }, container }: ContainerAccess,
    session: TerminalSession,
  ): Promise<void> {
    const protection = await cluster.connection.protection();
    const label = clusterLabel(cluster.alias, protection);
    const pty = new PodTerminal(`${label} · ${qualifiedName(ref)} · ${container}`, session, () => {
      this.#open.delete(pty);
      listed.dispose();
      session.holds?.dispose();
    });
    const listed = this.services
      .use(OpenSessions)
      .add({ kind: 'terminal', cluster, close: () => pty.close() });
    this.#open.add(pty);
    const color = protection === 'none' ? undefined : new vscode.ThemeColor('terminal.ansiYellow');
    const name = `${label} · ${ref.name} · ${container}`;
    vscode.window
      .createTerminal({
        name,
        pty,
        color,
        iconPath: new vscode.ThemeIcon('package'),
        isTransient: true,
      })
      .show();
  }

  dispose(): void {
    for (const pty of [...this.#open]) pty.close();
  }
}

class PodTerminal implements vscode.Pseudoterminal {
  readonly #write = new vscode.EventEmitter<string>();
  readonly #close = new vscode.EventEmitter<void>();
  readonly onDidWrite = this.#write.event;
  readonly onDidClose = this.#close.event;
  readonly #closed = new AbortController();
  #process?: RemoteProcess;
  #ended = false;
  #typedAhead = '';
  #size?: vscode.TerminalDimensions;

  constructor(
    private readonly heading: string,
    private readonly session: TerminalSession,
    private readonly onClosed: () => void,
  ) {}

  open(size: vscode.TerminalDimensions | undefined): void {
    this.#size = size;
    void this.#run(this.session.start);
  }

  close(): void {
    this.#closed.abort();
    // Or VS Code would keep this object for as long as the window is open.
    this.#close.fire();
    this.onClosed();
  }

  setDimensions(size: vscode.TerminalDimensions): void {
    // A shell draws its prompt again at each resize, and the editor repeats itself.
    if (!isDeepStrictEqual(size, this.#size)) this.#process?.resize(size.columns, size.rows);
    this.#size = size;
  }

  handleInput(data: string): void {
    if (this.#process) this.#process.stdin.write(data);
    else if (!this.#ended) this.#typedAhead += data;
    else if (data === '\r' && this.session.restart) void this.#run(this.session.restart);
    else if (data === '\r' || data === '\x04') this.#close.fire();
  }

  async #run(start: Start): Promise<void> {
    const { signal } = this.#closed;
    this.#ended = false;
    this.#say(DIM, `${this.heading} · What is run here cannot be undone`);
    let ending: string;
    try {
      const process = await start(signal);
      this.#process = process;
      if (this.#size) process.resize(this.#size.columns, this.#size.rows);
      if (this.#typedAhead) process.stdin.write(this.#typedAhead);
      await this.#show(process);
      ending = `Exited with code ${await process.exitCode}.`;
    } catch (error) {
      ending = messageWithHint(toOpsError(error));
    }
    this.#process = undefined;
    this.#typedAhead = '';
    this.#ended = true;
    this.#write.fire('\r\n');
    this.#say(
      BOLD,
      `${ending} ${this.session.restart ? 'Enter starts again, Ctrl+D closes.' : 'Enter closes.'}`,
    );
  }

  async #show({ stdout }: RemoteProcess): Promise<void> {
    const decoder = new StringDecoder();
    for await (const chunk of stdout as AsyncIterable<Buffer>) {
      this.#write.fire(decoder.write(chunk));
      if (chunk.length > BYTES_PER_MS) await sleep(chunk.length / BYTES_PER_MS);
    }
  }

  /** Our own words. Control characters in a server's message must not drive the terminal. */
  #say(style: string, text: string): void {
    this.#write.fire(`${style}${text.replace(/\p{Cc}/gu, ' ')}\x1b[0m\r\n`);
  }
}
