// The SDK's client, through the stdio program, to an editor that has no `vscode.lm`.
import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { connectToWindow, recordedWindows } from '../../src/mcp/wire';
import { printYaml } from '../../src/ops';
import {
  configMap,
  deployment,
  eventually,
  isWrite,
  kubectl,
  onSandbox,
  recordRequests,
  secret,
  tempFolder,
  useNamespace,
} from '../support';
import { useEditor } from '../support/editor';
import { helms } from '../support/helm';
import { FAMILIES, mcpClient } from '../support/mcp';
import { leakedIn, plantCredentials } from '../support/planted-credentials';
import { chartOf } from '../support/releases';
import { story } from '../support/story';

const ns = useNamespace('mcp');
const namespace = ns.name;
const OTHER = { mcpServers: { other: { command: 'other' } } };

beforeAll(() =>
  ns.kubectl.create([
    configMap('settings', { mode: 'slow' }),
    deployment('talker', { script: 'echo hello; exec sleep 86400' }),
  ]),
);

function withoutLanguageModels(): string {
  const extensions = tempFolder();
  cpSync(process.env.KUBEOPS_TEST_EXTENSIONS, extensions, {
    recursive: true,
    filter: (path) => !path.endsWith('extensions.json'),
  });
  const folder = readdirSync(extensions).find((name) => name.startsWith('kubeops.kubeops'));
  const main = join(extensions, folder, 'dist/extension.js');
  writeFileSync(main, `require('vscode').lm = undefined;\n${readFileSync(main, 'utf8')}`);
  return extensions;
}

const editor = useEditor(() => ({
  extensions: withoutLanguageModels(),
  files: {
    '.mcp.json': `\uFEFF${JSON.stringify(OTHER, null, '\t').replaceAll('\n', '\r\n')}`,
    'k8s/page.yaml': printYaml(configMap('page', { a: 'b' })),
    '.vscode/settings.json': JSON.stringify({
      'kubeops.agents.clusters': ['default'],
      'kubeops.agents.mcp': true,
      'kubeops.applications': { shop: { source: 'k8s', environments: { dev: { namespace } } } },
    }),
  },
  settings: { 'kubeops.showContexts': false },
}));

const home = () => join(editor.home, 'data/User/globalStorage/kubeops.kubeops/agents');
const settings = { kind: 'ConfigMap', name: 'settings', namespace };
const setMode = (mode) => ({ ...settings, patch: { data: { mode } } });
const storedMode = async () => (await ns.kubectl.get('configmap', 'settings')).data.mode;
const agents = editor.view('Agents');
let launch;
const startClient = (context, how = {}) =>
  mcpClient(context, launch, { cwd: editor.workspace, ...how });
const audit = () => (onSandbox ? recordRequests({ namespace }) : async () => []);

const step = story();

const listening = step(
  'listens only once the person has connected an agent, and shows what it writes',
  async () => {
    expect(await editor.command('kubeops.listClusters', {})).toEqual(['default']);
    expect(existsSync(home())).toBe(false);

    await editor.palette('Kube Ops: Connect an Agent…');
    await editor.quickInput.pick('Claude Code');
    await expect.poll(async () => (await editor.documents.diff())?.modified).toContain('mcp.sh');
    await editor.quickInput.item('Write .mcp.json').waitFor();
    await editor.screenshot('connect-agent');
    expect(existsSync(home())).toBe(false);
    await editor.quickInput.pick('Write .mcp.json');
    await editor.notifications.waitFor(/Start Claude Code/);
    await editor.notifications.clear();

    const text = new TextDecoder().decode(readFileSync(join(editor.workspace, '.mcp.json')));
    const { kubeops, ...others } = JSON.parse(text).mcpServers;
    launch = kubeops;
    expect(others).toEqual(OTHER.mcpServers);
    expect(await editor.command('kubeops.connectAgent', {})).toEqual(launch);
    const [window] = await recordedWindows(home());
    expect(text).not.toMatch(new RegExp(`kubeops-\\d|${window.token}`));
    for (const path of [home(), window.file, dirname(window.socket)])
      expect(statSync(path).mode & 0o077, path).toBe(0);
  },
);

const allowed = step(
  'asks before a cluster is read, whatever the workspace says, and takes no for an answer',
  async (context) => {
    const { call } = await startClient(context);
    const requests = audit();
    const twoCalls = () =>
      Promise.all([call('get', settings), call('findProblems', { namespace })]);
    const unanswered = twoCalls();
    await editor.quickInput.waitFor('wants to read');
    await expect
      .poll(() => editor.command('kubeops.showAgentActivity', {}))
      .toMatchObject([{ cluster: 'default' }, { cluster: 'default' }]);
    await editor.quickInput.cancel();
    for (const answer of await unanswered) expect(answer).toMatch(/^failed: .*without an answer/);

    const answers = twoCalls();
    await editor.quickInput.waitFor('Agent (test-agent) wants to read default');
    await editor.screenshot('agent-consent');
    await editor.page.keyboard.press('Enter');
    const refused = [
      ...(await answers),
      await call('applicationStatus', { application: 'shop', environment: 'dev' }),
      await call('diff', { source: 'k8s', namespace }),
      await call('validateManifest', { source: 'k8s', namespace }),
      await call('listReleases', { namespace }),
    ];
    for (const answer of refused) expect(answer).toMatch(/^failed: Protected: .*not allowed/);
    expect(await requests()).toEqual([]);

    await editor.setSetting('kubeops.agents.clusters', ['sandbox']);
    await editor.palette('Kube Ops: Show Agent Activity');
    await agents.pane.waitFor();
    await agents.inline(['Access', 'default'], 'Revoke Agent Access…');
    await expect.poll(() => agents.children(['Access'])).toEqual(['sandbox']);
    await agents.inline(['Access', 'sandbox'], 'Revoke Agent Access…');
    await expect.poll(() => agents.children([])).not.toContain('Access');
    const reading = call('get', settings);
    await editor.quickInput.pick('Allow Always');
    expect(JSON.parse(await reading).data).toEqual({ mode: 'slow' });
  },
);

/** A client that may use the cluster, and may propose writes. */
async function connect(context, how = {}) {
  await allowed(context);
  await editor.setSetting('kubeops.agents.access', 'write');
  return startClient(context, how);
}

describe.for(Object.entries(FAMILIES))('a client %s', ([, mode]) => {
  test('gets the tools that the setting allows, with true annotations', async (context) => {
    const { tools, call } = await connect(context, { mode });
    await editor.setSetting('kubeops.agents.access', undefined);
    await eventually(async () =>
      (await tools()).every(({ annotations }) => annotations.readOnlyHint),
    );
    expect(await call('patch', setMode('never'))).toMatch(/^failed: Protected/);
    await editor.setSetting('kubeops.agents.access', 'write');
    const declared = JSON.parse(readFileSync('package.json', 'utf8')).contributes
      .languageModelTools;
    await expect.poll(tools).toMatchObject(
      declared.map(({ name, inputSchema, when }) => ({
        ...{ name, inputSchema },
        annotations: {
          readOnlyHint: when.endsWith('!= off'),
          destructiveHint: when.endsWith('== write'),
        },
      })),
    );
  });

  test('has its review withdrawn when it cancels', async (context) => {
    const { call } = await connect(context, { mode });
    const [requests, cancelling] = [audit(), new AbortController()];
    const answer = call('patch', setMode('never'), { signal: cancelling.signal });
    await editor.review.waitFor('Agent (test-agent): Patch');
    await editor.review.showDiff();
    await expect.poll(() => editor.documents.diff()).toBeTruthy();
    cancelling.abort();
    await expect(answer).rejects.toThrow();
    await expect.poll(async () => (await editor.documents.tabs()).join()).not.toContain('Patch');
    await expect.poll(() => editor.documents.diff()).toBeFalsy();
    expect((await requests()).filter(isWrite)).toEqual([]);
  });

  test('hears progress while its write is reviewed, and is named in the journal', async (context) => {
    const { call } = await connect(context, { mode });
    const [heard, before] = [[], await storedMode()];
    const answer = call('patch', setMode(`${before}er`), {
      onprogress: ({ message }) => heard.push(message),
    });
    await eventually(() => heard.filter((each) => each.includes('review')).length > 1);
    expect(await storedMode()).toBe(before);
    await editor.review.click('Patch on default');
    const { changeId } = JSON.parse(await answer);
    expect(await storedMode()).toBe(`${before}er`);
    const mine = { changeId, client: 'test-agent' };
    expect((await editor.command('kubeops.listChanges', {}))[0]).toMatchObject(mine);
    expect((await editor.command('kubeops.showAgentActivity', {}))[0]).toMatchObject({
      ...mine,
      ...{ effect: 'write', subject: `ConfigMap ${namespace}/settings`, cluster: 'default' },
    });
  });
});

test("cannot write in the name of a field's owner", async (context) => {
  const { call } = await connect(context);
  const asHelm = { fieldManager: 'helm' };
  const disowning = { ...settings, patch: { metadata: { managedFields: [{}] } } };
  for (const answer of [
    await call('apply', { source: 'k8s', namespace, ...asHelm }),
    await call('patch', { ...setMode('never'), ...asHelm }),
    await call('patch', disowning),
    await call('patch', {
      ...settings,
      kind: 'Deployment',
      name: 'talker',
      patch: [{ op: 'remove', path: '/metadata/managedFields/0' }],
    }),
  ])
    expect(answer).toMatch(/^failed: InvalidArgument: .*(fieldManager|managedFields)/);
});

test("reads applications, and a workload's log", async (context) => {
  const { call } = await connect(context);
  expect(JSON.parse(await call('listApplications'))).toEqual([
    { application: 'shop', environments: [{ environment: 'dev', cluster: 'default', namespace }] },
  ]);
  const status = await call('applicationStatus', { application: 'shop', environment: 'dev' });
  expect(JSON.parse(status).objects).toMatchObject([{ ref: { name: 'page' }, state: 'absent' }]);
  await ns.kubectl.ready('deployment/talker');
  expect(JSON.parse(await call('logs', { kind: 'deploy', name: 'talker', namespace }))).toEqual({
    result: 'hello\n',
    cut: expect.stringContaining('pod talker-'),
  });
  await expect
    .poll(() => agents.children([]))
    .toEqual(expect.arrayContaining([`logs deploy ${namespace}/talker`]));
  await editor.screenshot('agent-activity');
});

test('gives no planted credential in any result, nor keeps one in its list', async (context) => {
  const { definition, objects, planted, kept } = plantCredentials(28);
  const [innocent, named] = ['innocent-value-28', 'named-value-28'];
  const hidden = [...planted, innocent, named];
  await kubectl.apply(definition);
  context.onTestFinished(() => kubectl('delete', 'crd', definition.metadata.name, '--wait=false'));
  await kubectl('wait', `crd/${definition.metadata.name}`, '--for=condition=Established');
  await ns.kubectl.apply(objects);
  const chart = chartOf([secret('charted', { url: 'db://{{ .Values.login }}@db' })], {
    'templates/NOTES.txt': 'Log in with {{ .Values.login }}.',
  });
  const values = `--set=login=${innocent},db.password=${named},colour=green`;
  await helms[0].run(namespace, 'install', 'notes', chart, values);
  await ns.kubectl.ready('pod/planted-talker');

  const { call } = await connect(context);
  const answers = [];
  const ask = async (tool, input) => answers.push(await call(tool, { namespace, ...input }));
  for (const { apiVersion, kind, metadata } of objects) {
    await ask('list', { apiVersion, kind });
    for (const tool of ['get', 'diagnose', 'related', 'timeline'])
      await ask(tool, { apiVersion, kind, name: metadata.name });
  }
  await ask('diff', { manifest: objects, forceConflicts: true });
  for (const part of [{}, { tailLines: 3 }]) await ask('logs', { name: 'planted-talker', ...part });
  for (const tool of ['getRelease', 'releaseHistory']) await ask(tool, { name: 'notes' });
  for (const tool of ['listReleases', 'findProblems', 'timeline']) await ask(tool, {});

  expect(answers.filter((answer) => answer.startsWith('failed:'))).toEqual([]);
  const all = JSON.stringify([answers, await editor.command('kubeops.showAgentActivity', {})]);
  expect(leakedIn(all, hidden)).toEqual([]);
  for (const needed of [...kept, 'green', 'Credentials are masked'])
    expect(answers.join()).toContain(JSON.stringify(needed).slice(1, -1));
});

test('a call without the token of its window gets no answer', async (context) => {
  await listening(context);
  const connection = await connectToWindow((await recordedWindows(home()))[0]);
  connection.write(`${JSON.stringify({ tool: 'kubeops_listClusters', input: {}, token: 'x' })}\n`);
  expect(await connection.toArray()).toEqual([]);
});

test('outlives a reload, and finds the window by its folder', async (context) => {
  const { call } = await connect(context, { cwd: join(editor.workspace, 'k8s') });
  await call('listApplications');
  const cutOff = call('patch', setMode('never'));
  await editor.review.waitFor('Agent (test-agent): Patch');
  await editor.command('workbench.view.explorer');
  const reloaded = editor.reloadWindow();
  expect(await cutOff).toMatch(/^failed: /);
  expect(JSON.parse(await call('get', settings)).data.mode).not.toBe('never');
  await reloaded;
  const calls = await editor.command('kubeops.showAgentActivity', {});
  expect(calls.map(({ tool }) => tool)).toContain('listApplications');

  const elsewhere = tempFolder();
  const outside = await connect(context, { cwd: elsewhere });
  expect(await outside.call('listClusters')).toBe('["default"]');
  const lost = await mcpClient(
    context,
    { ...launch, args: [launch.args[0], elsewhere] },
    { cwd: elsewhere },
  );
  expect((await lost.tools()).length).toBeGreaterThan(0);
  expect(await lost.call('listClusters')).toMatch(
    /^failed: No editor window.*Ask the user to open/,
  );
});

test('stops listening when the setting is turned off', async (context) => {
  await listening(context);
  context.onTestFinished(async () => {
    await editor.setSetting('kubeops.agents.mcp', true);
    await eventually(async () => expect(await recordedWindows(home())).toHaveLength(1));
  });
  const [{ socket }] = await recordedWindows(home());
  await editor.setSetting('kubeops.agents.mcp', false);
  await expect.poll(() => recordedWindows(home())).toEqual([]);
  expect(existsSync(socket)).toBe(false);
});
