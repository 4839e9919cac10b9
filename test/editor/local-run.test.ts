import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { pod, tempFolder, useNamespace } from '../support';
import { useEditor } from '../support/editor';
import { placesHolding } from '../support/editor/profile';
import { guardedService, PASSWORD } from '../support/guarded-service';
import { story } from '../support/story';

const shop = useNamespace('shop');
const [temp, results] = [tempFolder(), tempFolder()];
const resultFile = join(results, 'seen.json');

const PROGRAM = `const { readFileSync, writeFileSync } = require('node:fs');
const { ORDERS_URL, LOGIN, TOKEN_FILE, RESULT } = process.env;

fetch(ORDERS_URL, { headers: { authorization: 'Basic ' + btoa(LOGIN) } }).then(async (response) => {
  const answer = (await response.text()).trim();
  console.log('The Service says:', answer);
  const token = readFileSync(TOKEN_FILE, 'utf8');
  writeFileSync(RESULT, JSON.stringify({ answer, token, env: process.env }));
  setInterval(() => {}, 1000);
});
`;
const LAUNCH = `{
  "configurations": [
    {
      // The web shop
      "name": "web",
      "type": "node",
      "request": "launch",
      "program": "\${workspaceFolder}/main.js",
      "console": "integratedTerminal",
      "env": { "LOG_LEVEL": "mine" }
    }
  ]
}
`;

beforeAll(async () => {
  await shop.kubectl.create(guardedService());
});
const editor = useEditor(() => ({
  files: { 'main.js': PROGRAM, '.vscode/launch.json': LAUNCH },
  settings: {
    'kubeops.namespace': shop.name,
    'kubeops.namespaces': [shop.name],
    'kubeops.agents.clusters': ['default'],
  },
  env: { TMPDIR: temp, RESULT: resultFile },
  trusted: false,
}));
const { objectPage: page, dialog, notifications } = editor;

const web = { kind: 'deploy', name: 'web' };
const runFolders = () => readdirSync(temp).filter((name) => name.startsWith('kubeops-run-'));
const clipboard = () => editor.evaluate((vscode) => vscode.env.clipboard.readText());
const pressF5 = () =>
  editor.evaluate(({ commands }) => void commands.executeCommand('workbench.action.debug.start'));
const stop = async () => {
  await editor.evaluate(({ debug }) => debug.stopDebugging());
  await expect.poll(runFolders).toEqual([]);
};

/** What the program has seen, once it has reached the Service. */
async function seen() {
  await expect
    .poll(() => existsSync(resultFile) && statSync(resultFile).size > 0, { timeout: 60_000 })
    .toBe(true);
  const result = JSON.parse(readFileSync(resultFile, 'utf8'));
  rmSync(resultFile);
  return result;
}

const step = story();

const trusted = step('an untrusted workspace gets no environment', async () => {
  const refused = editor.command('kubeops.localTerminal', web);
  await expect(refused).rejects.toThrow('An untrusted workspace');
  await editor.trustWorkspace();
});

test('an agent does not see the password that a pod prints', async (context) => {
  await trusted(context);
  const container = { envFrom: [{ secretRef: { name: 'login' } }] };
  const script = 'echo "trying $password"; exit 3';
  await shop.kubectl.create(
    pod('blurter', { script, container, spec: { restartPolicy: 'Never' } }),
  );
  await shop.kubectl('wait', 'pod/blurter', '--for=jsonpath={.status.phase}=Failed');
  for (const tool of ['kubeops_logs', 'kubeops_diagnose']) {
    const answer = await editor.evaluate(async ({ lm }, name) => {
      const input = { kind: 'Pod', name: 'blurter' };
      const { content } = await lm.invokeTool(name, { input, toolInvocationToken: undefined });
      return content[0].value;
    }, tool);
    expect(answer).toContain('trying ***');
    expect(answer).not.toContain('made-up');
  }
});

test('the page marks a changed value, and reads the running one only at a click', async (context) => {
  await trusted(context);
  await notifications.clear();
  await shop.kubectl.ready('deployment/web');
  await shop.kubectl.ready('deployment/orders');
  // The cluster's times are whole seconds, and the change must come after the start.
  const readyAt = Date.now();
  await editor.command('kubeops.describe', web);
  await expect.poll(Date.now).toBeGreaterThan(readyAt + 1000);
  await expect.poll(page.text).toMatch(/LOGIN \*\*\* env, with Secret login.*were not compared/);
  await shop.kubectl('patch', 'configmap', 'settings', '-p', '{"data":{"LOG_LEVEL":"debug"}}');
  await expect.poll(page.text).toMatch(/LOG_LEVEL may have changed.*debug may be older/);

  await page.button('Read Running Values').click();
  await expect.poll(page.text).toMatch(/LOG_LEVEL has changed.*debug still info.*1 difference/);
  await expect.poll(() => notifications.texts()).toEqual([]);
  await editor.screenshot('environment');
  expect(await page.text()).not.toContain('made-up');
  await page.button('Show Secrets').click();
  await expect.poll(page.text).toContain(`web:${PASSWORD}`);
  await page.link('ConfigMap settings').click();
  await expect.poll(page.text).toContain('Used by');
  await page.button(/^Back/).click();
  await expect.poll(page.text).toMatch(/LOGIN \*\*\*/);

  await page.button('Copy as .env').click();
  await editor.quickInput.pick('Without Secrets');
  await expect.poll(clipboard).toMatch(/^LOG_LEVEL=debug\n.*# PASSWORD is left out/s);
  expect(await editor.command('kubeops.environment', web)).toContainEqual({
    name: 'LOG_LEVEL',
    value: 'debug',
    source: 'ConfigMap/settings',
    running: 'info',
  });

  await page.button('Restart Deployment web').click();
  await dialog.click('Restart');
  await expect.poll(page.text, { timeout: 60_000 }).not.toContain('may have changed');
}, 120_000);

step('the menu writes the key, and F5 gives nothing without consent', async () => {
  await editor.documents.closeAll();
  const row = ['default', shop.name, 'Deployments', 'web'];
  await editor.tree.menu(row, 'Develop', 'Use Environment in Launch Configuration…');
  await notifications.waitFor('"web" now runs with');
  const written = readFileSync(join(editor.workspace, '.vscode/launch.json'), 'utf8');
  expect(written).toContain('// The web shop');
  expect(JSON.parse(written.replace(/ \/\/ .*/, '')).configurations[0].kubeops).toEqual({
    cluster: 'default',
    kind: 'Deployment',
    name: `${shop.name}/web`,
  });

  await pressF5();
  expect(await dialog.text()).toContain(`environment of Deployment ${shop.name}/web`);
  await dialog.click('Cancel');
  await expect.poll(() => editor.page.locator('.monaco-dialog-box').count()).toBe(0);
  expect([runFolders(), existsSync(resultFile)]).toEqual([[], false]);
});

const allowed = step("a local program reaches a Service with the workload's password", async () => {
  for (const name of ['web', 'orders']) await shop.kubectl.ready(`deployment/${name}`);
  await notifications.clear();
  await pressF5();
  await dialog.click('Allow');
  const { answer, token, env } = await seen();
  expect({ answer, token }).toEqual({ answer: '3 orders', token: PASSWORD });
  expect(env).toMatchObject({ LOG_LEVEL: 'mine', PASSWORD });
  expect(env.NODE_OPTIONS).not.toContain('tracer');
  expect(statSync(env.KUBEOPS_MOUNTS).mode & 0o777).toBe(0o700);
  await editor.command('workbench.panel.repl.view.focus');
  await editor.command('workbench.action.increaseViewSize');
  await expect
    .poll(async () => (await editor.page.locator('.repl').innerText()).replace(/\s+/g, ' '))
    .toContain('ORDERS_URL leads to port 80 of Service orders');
  await editor.screenshot('local-run');
  expect(await editor.problems()).toEqual([]);
  expect(await editor.evaluate(({ window }) => window.terminals.length)).toBe(0);

  await editor.command('workbench.action.debug.restart');
  expect((await seen()).answer).toBe('3 orders');
  await stop();
  await expect(fetch(env.ORDERS_URL)).rejects.toThrow();
  expect(await placesHolding(editor, PASSWORD)).toEqual([]);
});

test('a run outlasts the restart of a debugger that has to end for it', async (context) => {
  await allowed(context);
  // Node's debugger restarts in place, unless it is made to say that it cannot.
  await editor.evaluate(({ debug }) => {
    const onDidSendMessage = ({ command, body }) => {
      if (command === 'initialize') body.supportsRestartRequest = false;
    };
    debug.registerDebugAdapterTrackerFactory('*', {
      createDebugAdapterTracker: () => ({ onDidSendMessage }),
    });
  });
  await pressF5();
  const before = await seen();
  await editor.command('workbench.action.debug.restart');
  expect(await seen()).toMatchObject({
    answer: '3 orders',
    env: { ORDERS_URL: before.env.ORDERS_URL },
  });
  await stop();
}, 120_000);

test('a terminal gets the same, and protection holds', async (context) => {
  await allowed(context);
  context.onTestFinished(async () => {
    await editor.command('workbench.action.terminal.killAll');
    await editor.setSetting('kubeops.protection', undefined);
  });
  await editor.setSetting('kubeops.protection', 'confirm');
  const opened = editor.command('kubeops.localTerminal', web);
  await expect
    .poll(() => editor.quickInput.text())
    .toContain(`forward Service ${shop.name}/orders`);
  expect(runFolders()).toEqual([]);
  await editor.quickInput.pick('Confirm on default');
  await opened;
  await expect.poll(() => editor.terminal.text()).toContain('Running with');
  await editor.terminal.run('node main.js');
  const { answer, env } = await seen();
  expect([answer, env.PASSWORD]).toEqual(['3 orders', PASSWORD]);

  await editor.setSetting('kubeops.protection', 'readOnly');
  await notifications.waitFor('Closing 1 local run');
  expect(runFolders()).toEqual([]);
  await pressF5();
  await notifications.waitFor(/"kubeops" key of "web".*read-only/);
  const variables = await editor.command('kubeops.environment', web);
  expect(variables.map(({ source }) => source)).not.toContain('image');
}, 120_000);

test('the files go with a terminal, and at the next start after a kill', async (context) => {
  await allowed(context);
  await editor.command('kubeops.localTerminal', web);
  expect(runFolders()).toHaveLength(1);
  await expect.poll(() => editor.terminal.text()).toContain('Running with');
  await editor.command('workbench.action.terminal.killAll');
  await expect.poll(runFolders).toEqual([]);

  await editor.command('kubeops.localTerminal', web);
  process.kill(await editor.hostPid(), 'SIGKILL');
  expect(runFolders()).toHaveLength(1);
  await editor.reload();
  await expect.poll(runFolders).toEqual([]);
  expect(await placesHolding(editor, PASSWORD)).toEqual([]);
}, 120_000);
