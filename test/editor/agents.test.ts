import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { printYaml } from '../../src/ops';
import {
  configMap,
  deployment,
  eventually,
  isWrite,
  limitedUser,
  NEXT_IMAGE,
  onSandbox,
  pod,
  recordRequests,
  sandbox,
  secret,
  tempFile,
  useNamespace,
} from '../support';
import { useEditor } from '../support/editor';
import { tlsSecret } from '../support/risks';

const ns = useNamespace('agents');
const PASSWORD = 'correct-horse-battery';
const BULK = Array.from({ length: 20 }, (_, index) =>
  configMap(`zz-${index}`, { a: 'x'.repeat(4000) }),
);

beforeAll(async () => {
  await ns.kubectl.apply(secret('login', { password: PASSWORD }));
  const record = configMap('sh.helm.release.v1.notes.v1', { release: PASSWORD });
  await ns.kubectl.create([
    deployment('web', { unscheduled: true, replicas: 0 }),
    { ...record, metadata: { ...record.metadata, labels: { owner: 'helm' } } },
    configMap('settings', { mode: 'slow' }),
    ...BULK,
  ]);
  await ns.kubectl.ready('deployment/web');
  await ns.kubectl('set', 'image', 'deployment/web', `*=${NEXT_IMAGE}`);
  await ns.kubectl.ready('deployment/web');
});

const editor = useEditor(() => ({
  files: {
    'k8s/new.yaml': printYaml(configMap('new', { a: 'b' })),
    'chart/Chart.yaml': 'apiVersion: v2\nname: chart\nversion: 1.0.0\n',
    'built/kustomization.yaml': 'resources: [../k8s/new.yaml]',
    'linked/README': '',
    'tied/knobs.yaml': printYaml(configMap('knobs', { a: 'b' })),
    '.vscode/settings.json': JSON.stringify({
      'kubeops.agents.access': 'write',
      'kubeops.applications': {
        shop: { source: 'k8s', environments: { dev: { namespace: ns.name } } },
      },
    }),
  },
  settings: {
    'kubeops.showContexts': false,
    'kubeops.agents.clusters': ['default', 'limited', 'staging'],
    'kubeops.applyOnSave': [{ files: 'tied/*', cluster: 'staging', namespace: ns.name }],
  },
}));

/** The tool's text, or `failed:` and its error. */
const invoke = (tool: string, input: object) =>
  editor.evaluate(
    (vscode, { name, input }) =>
      vscode.lm.invokeTool(name, { input, toolInvocationToken: undefined }).then(
        ({ content }) => content.map(({ value }) => value).join(''),
        ({ message }) => `failed: ${message}`,
      ),
    {
      name: `kubeops_${tool}`,
      input: {
        ...(!/^(listClusters|undo|listApplications|applicationStatus)$/.test(tool) && {
          namespace: ns.name,
        }),
        ...input,
      },
    },
  );
async function withCluster({ onTestFinished }, alias, apiKey) {
  const { server: host, caCert } = sandbox();
  await editor.setSetting('kubeops.clusters', { [alias]: { host, caCert, apiKey } });
  onTestFinished(() => editor.setSetting('kubeops.clusters', undefined));
}
const settings = { kind: 'ConfigMap', name: 'settings' };
const mode = async () => (await ns.kubectl.get('configmap', 'settings')).data.mode;

describe("the tools' schemas", () => {
  const offered = () =>
    editor.evaluate(({ lm }) =>
      lm.tools
        .filter(({ name }) => name.startsWith('kubeops_'))
        .map(({ name, inputSchema }) => ({ tool: name.replace('kubeops_', ''), inputSchema })),
    );
  beforeAll(async () => {
    await editor.setSetting('kubeops.agents.access', 'write');
    await eventually(async () => expect(await offered()).toHaveLength(25));
  });
  afterAll(() => editor.setSetting('kubeops.agents.access', undefined));

  test('give each argument a type and each list its items, or Copilot Chat would fail', async () => {
    const check = (schema, path) => {
      expect(schema.type ?? schema.anyOf, path).toBeDefined();
      expect(schema, path).not.toHaveProperty('$schema');
      expect(schema, path).not.toHaveProperty('prefixItems');
      if (schema.type === 'array') expect(schema.items?.constructor, path).toBe(Object);
      for (const [key, each] of Object.entries({
        ...schema.properties,
        ...schema.anyOf,
        ...(schema.items && { items: schema.items }),
      }))
        check(each, `${path}.${key}`);
    };
    for (const { tool, inputSchema } of await offered()) check(inputSchema, tool);
  });

  test('require what a call cannot do without, and no more', async () => {
    const known = {
      kind: 'Deployment',
      name: 'absent',
      replicas: 1,
      application: 'shop',
      environment: 'dev',
    };
    for (const { tool, inputSchema } of await offered()) {
      const { required = [], properties } = inputSchema;
      const given = (keys) => ({
        ...Object.fromEntries(keys.map((key) => [key, known[key]])),
        ...(tool === 'patch' && { patch: {} }),
        ...('dryRun' in properties && { dryRun: true }),
      });
      expect(await invoke(tool, given(required)), tool).not.toMatch(/"(kind|name)" is required/);
      for (const key of required) {
        const others = required.filter((each) => each !== key);
        expect(await invoke(tool, given(others)), tool).toContain(`"${key}" is required`);
      }
    }
  });
});

describe('reading', () => {
  test('gives JSON, without managed fields', async () => {
    expect(JSON.parse(await invoke('listClusters', {}))).toEqual(['default']);
    const object = JSON.parse(await invoke('get', settings));
    expect(object.data).toEqual({ mode: 'slow' });
    expect(object.metadata).not.toHaveProperty('managedFields');
  });

  test("never gives a Secret's values or a release's", async () => {
    const answers = [
      await invoke('get', { kind: 'Secret', name: 'login' }),
      await invoke('list', { kind: 'Secret' }),
      await invoke('list', { kind: 'ConfigMap', labelSelector: 'owner=helm' }),
      await invoke('diff', { manifest: secret('login', { other: 'value' }) }),
    ];
    for (const answer of answers) {
      expect(answer).toContain('***');
      for (const form of [PASSWORD, btoa(PASSWORD)]) expect(answer).not.toContain(form);
    }
    expect(await invoke('get', { kind: 'Secret', name: 'login', decode: true })).toMatch(
      /^failed:.*decode/,
    );
  });

  test('finds a fault, explains it, and shows what is around it', async () => {
    const read = async (tool, input) => JSON.parse(await invoke(tool, input));
    const needy = { kind: 'Pod', name: 'needy' };
    const envFrom = [{ configMapRef: { name: 'absent' } }];
    await ns.kubectl.create([
      pod('needy', { container: { envFrom } }),
      pod('talker', { script: 'echo hello; exec sleep 86400' }),
    ]);
    await expect
      .poll(async () => (await read('findProblems', {})).problems)
      .toMatchObject([{ ref: needy }]);
    expect((await read('diagnose', needy)).reason).toContain('absent');
    expect(await read('related', needy)).toContainEqual(expect.objectContaining({ missing: true }));
    expect(await invoke('timeline', needy)).toContain('Scheduled');
    await expect.poll(() => invoke('logs', { name: 'talker' })).toContain('hello');
    await expect.poll(() => invoke('top', {})).toContain('talker');
    await ns.kubectl.create(tlsSecret('ending', 3));
    expect((await read('findRisks', { namespace: ns.name })).risks).toContainEqual(
      expect.objectContaining({ cause: 'certificate' }),
    );
    const misspelt = { ...configMap('new'), datta: {} };
    expect(await read('validateManifest', { manifest: misspelt })).toMatchObject([
      { severity: 'error', message: expect.stringContaining('"datta"') },
    ]);
  });

  test('says what it cut, and how to ask for less', async () => {
    const answer = await invoke('list', { kind: 'ConfigMap' });
    expect(answer.length).toBeLessThanOrEqual(30_000);
    const { result, cut } = JSON.parse(answer);
    expect(cut).toMatch(new RegExp(`first ${result.length} of 23 entries.*labelSelector`));
  });

  test('keeps the one change in a long diff', async () => {
    const manifest = [...BULK, configMap('settings', { mode: 'other' })];
    const { result, cut } = JSON.parse(await invoke('diff', { manifest, forceConflicts: true }));
    expect(result).toHaveLength(manifest.length);
    expect(result[0]).toMatchObject({ action: 'configured', object: { data: { mode: 'other' } } });
    expect(cut).toContain('Unchanged objects come last');
  });

  test.runIf(onSandbox)('says which kinds it could not look at', async (context) => {
    const rules = [{ resources: ['configmaps'], verbs: ['get', 'list'] }];
    await withCluster(context, 'limited', (await limitedUser(ns.name, rules)).token);
    expect(JSON.parse(await invoke('related', { ...settings, cluster: 'limited' }))).toEqual({
      result: [],
      cut: expect.stringMatching(/Not checked: .*CronJob.*forbidden/),
    });
  });

  test('takes no connection, no URL and no file outside the workspace', async () => {
    const outside = tempFile('outside.yaml', printYaml(configMap('outside')));
    symlinkSync(outside, join(editor.workspace, 'linked/inside.yaml'));
    expect(await invoke('diff', { source: 'k8s' })).toContain('"created"');
    for (const source of [outside, 'linked/inside.yaml', 'built', 'https://127.0.0.1:1/a.yaml'])
      expect(await invoke('diff', { source })).toMatch(/^failed:.*files of the workspace/);
    expect(await invoke('diff', { source: 'linked' })).toMatch(/^failed:/);
    symlinkSync(outside, join(editor.workspace, 'chart/values.yaml'));
    for (const input of [{ source: 'chart' }, { source: 'k8s', values: [outside] }])
      expect(await invoke('validateManifest', input)).toMatch(/^failed:.*files of the workspace/);
    expect(await invoke('get', { ...settings, connection: {} })).toMatch(/^failed:.*connection/);
  });
});

describe('writing', () => {
  const web = { kind: 'Deployment', name: 'web' };
  const toFast = { ...settings, patch: { data: { mode: 'fast' } } };
  const WRITES = Object.entries({
    apply: { source: 'k8s/new.yaml' },
    patch: toFast,
    scale: { ...web, replicas: 1 },
    restart: web,
    rollback: web,
    delete: settings,
  });

  const { review } = editor;

  beforeEach(async () => {
    await editor.documents.closeAll();
    await editor.setSetting('kubeops.agents.access', 'write');
  });
  afterAll(() => editor.setSetting('kubeops.agents.access', undefined));

  /** An agent's review takes no focus. Whoever goes to it finds that on Cancel. */
  async function enterReview() {
    await editor.command('workbench.action.focusLastEditorGroup');
    await expect.poll(() => review.focused()).toBe('Cancel');
    await review.waitFor('Enter confirms');
  }

  test("is off although the workspace's settings allow it", async () => {
    await editor.setSetting('kubeops.agents.access', undefined);
    const requests = recordRequests({ namespace: ns.name });
    for (const [tool, input] of WRITES) expect(await invoke(tool, input)).toMatch(/^failed:/);
    expect((await requests()).filter(isWrite)).toEqual([]);
  });

  test('sends nothing on a stray Enter, and asks even if nothing would change', async () => {
    const requests = recordRequests({ namespace: ns.name });
    const idle = ['apply', { manifest: configMap('settings', { mode: 'slow' }) }] as const;
    for (const [tool, input] of [...WRITES, idle]) {
      const answer = invoke(tool, input);
      expect(await review.waitFor('Agent: ')).not.toContain('Enter confirms');
      expect(await review.focused()).toBeUndefined();
      await editor.page.keyboard.press('Enter');
      await enterReview();
      await editor.page.keyboard.press('Enter');
      expect(await answer).toMatch(/^failed:.*Cancelled/);
    }
    expect((await requests()).filter(isWrite)).toEqual([]);
  });

  /** What the review of a write says. It is then declined. */
  async function reviewOf(tool, input) {
    const answer = invoke(tool, input);
    const text = await review.waitFor('Agent: ');
    await review.click('Cancel');
    expect(await answer).toMatch(/^failed:.*Cancelled/);
    return text;
  }

  test('takes typed letters and Enter for no answer', async () => {
    const answer = invoke('patch', toFast);
    await review.waitFor('Agent: ');
    await enterReview();
    await editor.page.keyboard.type('pat\n');
    expect(await review.focused()).toBeUndefined();
    await review.click('Cancel');
    expect(await answer).toMatch(/^failed:.*Cancelled/);
    expect(await mode()).toBe('slow');
  });

  test('shows in the review what no diff would', async (context) => {
    context.onTestFinished(() => ns.kubectl('delete', 'configmap/owned'));
    await ns.kubectl.apply(
      configMap('owned', { a: '1' }),
      '--server-side',
      '--field-manager=tuner',
    );
    const manifest = configMap('owned', { a: '2' });
    expect(await reviewOf('apply', { manifest, forceConflicts: true })).toMatch(
      /data\.a was set to \S+ by tuner.*Overwrite/,
    );
    const how = { propagationPolicy: 'Orphan', gracePeriodSeconds: 0 };
    const deletion = await reviewOf('delete', { ...web, ...how });
    expect(deletion).toContain('leaving dependents, by force');
    expect(deletion).not.toContain('Keep Its Pods');
  });

  test.runIf(onSandbox)('sends a file to its target, and warns of any other', async (context) => {
    await withCluster(context, 'staging', sandbox().token);
    const source = 'tied/knobs.yaml';
    expect(await reviewOf('apply', { source })).toContain('On cluster staging');
    expect(await reviewOf('apply', { source, cluster: 'default' })).toContain('meant for staging');
  });

  test("an accepted change is in the journal as an agent's, and can be undone", async () => {
    await editor.command('kubeops.clearJournal', { interactive: false });
    await editor.documents.open('k8s/new.yaml');
    const answer = invoke('patch', toFast);
    await review.waitFor('data.mode slow → fast');
    await editor.screenshot('agent-review');
    expect((await review.diff('ConfigMap settings')).modified).toContain('fast');
    await review.click('Patch on default');
    const { changeId } = JSON.parse(await answer);
    expect(await mode()).toBe('fast');
    expect(await editor.command('kubeops.listChanges', {})).toMatchObject([
      { changeId, origin: 'agent' },
    ]);

    const undone = invoke('undo', { changeId });
    await review.click('Undo on default');
    await undone;
    expect(await mode()).toBe('slow');
  });

  test('says what was written when the wait for it fails', async (context) => {
    context.onTestFinished(() =>
      ns.kubectl('delete', 'deployment/waiting', '--cascade=foreground'),
    );
    const manifest = deployment('waiting', { unscheduled: true });
    const answer = invoke('apply', { manifest, wait: true, timeout: 2 });
    await review.click('Apply Manifest');
    expect(await answer).toMatch(/^failed:.*The objects of change \S+: 1 created\./);
    expect(await ns.kubectl.get('deployment', 'waiting')).not.toBeNull();
  });

  test('cannot copy a value out of a Secret, or pass protection', async (context) => {
    context.onTestFinished(() => editor.setSetting('kubeops.protection', undefined));
    const patch = [{ op: 'copy', from: '/data/password', path: '/metadata/generateName' }];
    expect(await invoke('patch', { kind: 'Secret', name: 'login', patch, dryRun: true })).toMatch(
      /^failed:.*merge patch/,
    );
    await editor.setSetting('kubeops.protection', 'readOnly');
    expect(await invoke('patch', toFast)).toMatch(/^failed:.*Protected/);
    expect(await mode()).toBe('slow');
  });
});

test('with access off, nothing is read', async (context) => {
  context.onTestFinished(() => editor.setSetting('kubeops.agents.access', undefined));
  await editor.setSetting('kubeops.agents.access', 'off');
  expect(await invoke('get', settings)).toMatch(/^failed:/);
});
