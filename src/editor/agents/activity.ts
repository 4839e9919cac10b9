import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { Services } from '../window/services';

const STORAGE_KEY = 'agentCalls.v1';
const MOST_KEPT = 500;

/** One call of a tool. It holds names, and nothing of what was read or written. */
export interface AgentCall {
  readonly id: string;
  readonly time: string;
  readonly client?: string;
  readonly tool: string;
  readonly effect: 'read' | 'write';
  /** `Deployment shop/web` */
  readonly subject: string;
  readonly cluster?: string;
  /** `running`, `done`, or the code of its error. */
  readonly outcome: string;
  readonly changeId?: string;
}

/** What agents have asked for in this workspace, newest first. */
export class AgentActivity implements vscode.Disposable {
  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changed.event;
  readonly #storage: vscode.Memento;
  #calls: readonly AgentCall[];

  constructor({ context }: Services) {
    this.#storage = context.workspaceState;
    this.#calls = this.#storage
      .get<AgentCall[]>(STORAGE_KEY, [])
      .map((call) => (call.outcome === 'running' ? { ...call, outcome: 'Interrupted' } : call));
  }

  get calls(): readonly AgentCall[] {
    return this.#calls;
  }

  /** Notes a call that has begun. Gives the function that adds what is learnt later. */
  begin(
    call: Pick<AgentCall, 'client' | 'tool' | 'effect' | 'subject'>,
  ): (news: Partial<AgentCall>) => void {
    const id = randomUUID();
    const begun = { ...call, id, time: new Date().toISOString(), outcome: 'running' };
    this.#keep([begun, ...this.#calls].slice(0, MOST_KEPT));
    return (news) =>
      this.#keep(this.#calls.map((each) => (each.id === id ? { ...each, ...news } : each)));
  }

  dispose(): void {
    this.#changed.dispose();
  }

  #keep(calls: readonly AgentCall[]): void {
    this.#calls = calls;
    void this.#storage.update(STORAGE_KEY, calls);
    this.#changed.fire();
  }
}
