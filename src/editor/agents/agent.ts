/** The language model's side of a call. */
export interface Agent {
  /** What an MCP client calls itself. The editor does not say which of its own agents calls. */
  readonly client?: string;
  /** Told what the call waits for now, in a sentence. */
  tell(status: string): void;
}

const LONGEST_NAME = 40;

/** A client chooses its own name, which must not be able to pass for the rest of a title. */
export function clientName(given: unknown): string {
  const name = typeof given === 'string' ? given.replace(/[^\p{L}\p{N}._-]+/gu, ' ').trim() : '';
  return name.slice(0, LONGEST_NAME) || 'MCP client';
}

/** `Agent (claude-code)` */
export function describeAgent({ client }: Pick<Agent, 'client'>): string {
  return client ? `Agent (${client})` : 'Agent';
}
