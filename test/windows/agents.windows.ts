import assert from 'node:assert/strict';
import { closeSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ToolCallListener } from '../../src/editor/agents/listener';
import { recordedWindows, TOOLS_FILE, WINDOWS_FOLDER } from '../../src/mcp/wire';
import { tempFolder } from '../support';
import { mcpClient } from '../support/mcp';
import { test } from '../support/windows';

async function windowOn({ onTestFinished }, folder: string) {
  const home = tempFolder({
    'mcp.cjs': readFileSync(join(__dirname, 'mcp.js')),
    [TOOLS_FILE]: JSON.stringify({ version: '1', tools: [] }),
  });
  mkdirSync(join(home, WINDOWS_FOLDER));
  const listener = await ToolCallListener.start(home, async (tool, input, { client }) =>
    JSON.stringify([client, tool, input]),
  );
  onTestFinished(() => listener.dispose());
  await listener.announce([folder]);
  return { home, listener };
}

test("an MCP client reaches its folder's window through a named pipe", async (context) => {
  const folder = tempFolder({ 'src/a': '' });
  const { home } = await windowOn(context, folder.toLowerCase());
  assert.match((await recordedWindows(home))[0].socket, /^\\\\\?\\pipe\\/);
  const launch = { command: process.execPath, args: [join(home, 'mcp.cjs')], stderr: 'pipe' };
  const { call } = await mcpClient(context, launch, { cwd: join(folder, 'src'), mode: 'legacy' });
  assert.equal(await call('get', { name: 'zoë' }), '["test-agent","kubeops_get",{"name":"zoë"}]');
});

test('a window renews its record while the server is reading it', async (context) => {
  const { home, listener } = await windowOn(context, tempFolder());
  const reading = openSync((await recordedWindows(home))[0].file, 'r');
  setTimeout(() => closeSync(reading), 300);
  await listener.announce(['C:\\windows']);
  assert.deepEqual((await recordedWindows(home))[0].folders, ['C:\\windows']);
});
