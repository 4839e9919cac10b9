import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import type { MeasuredEditor, Timed } from '../../tools/host';
import { webview } from '../../tools/webviews';
import { untilShown } from './menus';

/** The calls that are timed as an agent's tools too. */
export const AGENT_TOOLS = [
  'get',
  'list',
  'diagnose',
  'related',
  'timeline',
  'findProblems',
  'logs',
];

export const AGENT_WRITES = ['scale', 'restart', 'rollback', 'patch'];

export const AGENT_SETTINGS = {
  'kubeops.agents.access': 'write',
  'kubeops.agents.mcp': true,
  'kubeops.agents.clusters': ['default'],
};

/** An MCP client in the window's folder, on the stdio program that an agent would start. */
export async function connectAgent(editor: MeasuredEditor, cwd: string) {
  const launch = await editor.command<{ command: string }>('kubeops.connectAgent', {});
  const client = new Client({ name: 'benchmark', version: '1' });
  await client.connect(new StdioClientTransport({ ...launch, cwd }));
  const time = (tool: string, args: object): Promise<Timed> =>
    editor.observe(async () => {
      const started = performance.now();
      const answer = await client.callTool({ name: `kubeops_${tool}`, arguments: { ...args } });
      if (answer.isError)
        throw new Error(`The tool ${tool} failed: ${JSON.stringify(answer.content)}`);
      return { ms: performance.now() - started };
    });
  /** Its review is accepted as soon as it shows. */
  const timeWrite = async (tool: string, args: object): Promise<Timed> => {
    const button = webview(editor.page).locator('.buttons vscode-button').first();
    const accepting = untilShown(button, tool).then(() => button.dispatchEvent('click'));
    const [timed] = await Promise.all([time(tool, args), accepting]);
    await editor.command('workbench.action.closeAllEditors');
    return timed;
  };
  return { time, timeWrite, close: () => client.close() };
}
