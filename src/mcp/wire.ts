// What the stdio program and a window share. A call is one connection: the program sends one line of
// JSON, and the window answers with several. Closing the connection cancels the call.
import { readdir, readFile, stat } from 'node:fs/promises';
import { connect, type Socket } from 'node:net';
import { once } from 'node:events';
import { join } from 'node:path';

/** These lie beside the program, in a folder that only the user can open. */
export const TOOLS_FILE = 'tools.json';
export const WINDOWS_FOLDER = 'windows';

export interface OfferedTool {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  readonly inputSchema: { readonly type: 'object' };
  readonly annotations: Readonly<Record<`${string}Hint`, boolean>>;
}

export interface ToolList {
  readonly version: string;
  readonly tools: OfferedTool[];
}

/** What a window that listens says of itself. */
export interface WindowRecord {
  readonly socket: string;
  /** On Windows, a pipe's name is all that others need to open it. */
  readonly token: string;
  /** Real paths. */
  readonly folders: readonly string[];
}

export interface ToolCall {
  readonly tool: string;
  readonly input: unknown;
  readonly client?: string;
}

export interface ToolResult {
  readonly text: string;
  readonly isError: boolean;
}

export type WindowRequest = ToolCall & Pick<WindowRecord, 'token'>;
export type WindowReply = ToolResult | { readonly status: string };

/** The one that had the focus last comes first. */
export async function recordedWindows(home: string): Promise<(WindowRecord & { file: string })[]> {
  const folder = join(home, WINDOWS_FOLDER);
  const names = await readdir(folder).catch(() => []);
  const read = await Promise.allSettled(
    names
      .filter((name) => name.endsWith('.json'))
      .map(async (name) => {
        const file = join(folder, name);
        const record = JSON.parse(await readFile(file, 'utf8')) as WindowRecord;
        return { ...record, file, time: (await stat(file)).mtimeMs };
      }),
  );
  return read
    .flatMap((each) => ('value' in each ? each.value : []))
    .sort((a, b) => b.time - a.time);
}

/** Undefined for a window that was killed, and so has left its record behind. */
export async function connectToWindow({ socket }: WindowRecord): Promise<Socket | undefined> {
  const connection = connect(socket);
  return once(connection, 'connect').then(
    () => connection,
    () => undefined,
  );
}
