// The MCP server that an agent starts. It holds no credential, and passes each call to a window.
import { readFileSync, watchFile } from 'node:fs';
import { join } from 'node:path';
import {
  CLIENT_INFO_META_KEY,
  McpServer,
  type Implementation,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { Windows } from './windows';
import { TOOLS_FILE, type ToolList } from './wire';

/** Clients give up on a call that is silent for a minute or less. */
const PROGRESS_EVERY_MS = 5000;
const INSTRUCTIONS =
  "These tools reach the user's Kubernetes clusters through their editor. Use them in place of kubectl and helm: the user reviews each change there, and can undo it.";

const toolsFile = join(__dirname, TOOLS_FILE);
const readToolList = () => JSON.parse(readFileSync(toolsFile, 'utf8')) as ToolList;
const windows = new Windows(__dirname, process.argv[2]);

/** Tells the client what the call waits for: at each change, and again and again while that lasts. */
function progressOf({ mcpReq }: ServerContext) {
  const progressToken = mcpReq._meta?.progressToken;
  let [progress, message] = [0, 'Waiting for the editor.'];
  const send = () => {
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++progress, message };
    mcpReq.notify({ method: 'notifications/progress', params }).catch(() => undefined);
  };
  const clock = setInterval(send, PROGRESS_EVERY_MS);
  return {
    tell: (status: string) => {
      message = status;
      send();
    },
    end: () => clearInterval(clock),
  };
}

serveStdio(() => {
  const { server } = new McpServer(
    { name: 'kubeops', title: 'Kube Ops', version: readToolList().version },
    { instructions: INSTRUCTIONS },
  );
  // The tools are data that a window writes, and the window checks their arguments.
  server.registerCapabilities({ tools: { listChanged: true } });
  server.setRequestHandler('tools/list', () => ({ tools: readToolList().tools }));
  server.setRequestHandler('tools/call', async ({ params }, context) => {
    const { signal } = context.mcpReq;
    const envelope: Partial<Record<string, Implementation>> = context.mcpReq.envelope ?? {};
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- Older clients name themselves only there.
    const client = envelope[CLIENT_INFO_META_KEY] ?? server.getClientVersion();
    const call = { tool: params.name, input: params.arguments ?? {}, client: client?.name };
    const progress = progressOf(context);
    const { text, isError } = await windows.call(call, progress.tell, signal).finally(progress.end);
    return { content: [{ type: 'text', text }], isError };
  });
  watchFile(toolsFile, { persistent: false, interval: 1000 }, () => {
    server.sendToolListChanged().catch(() => undefined);
  });
  return server;
});
