import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

export const FAMILIES = { 'with a handshake': 'legacy', 'without one': { pin: '2026-07-28' } };

/** The SDK's own client on a server that `launch` starts. It closes with the test. */
export async function mcpClient({ onTestFinished }, launch, { cwd, mode = 'auto' }) {
  const client = new Client({ name: 'test-agent', version: '1' }, { versionNegotiation: { mode } });
  onTestFinished(() => client.close());
  await client.connect(new StdioClientTransport({ ...launch, cwd }));
  /** The tool's text, or `failed:` and its error. */
  const call = async (tool, input = {}, options = {}) => {
    const request = { name: `kubeops_${tool}`, arguments: input };
    const { content, isError } = await client.callTool(request, options);
    return `${isError ? 'failed: ' : ''}${content.map(({ text }) => text).join('')}`;
  };
  return { client, call, tools: async () => (await client.listTools()).tools };
}
