import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { normaliseServer } from '../../src/ops';
import { chooseProxy } from '../../src/ops/connection/settings/proxy';
import { tempFile, tempFolder } from '../support/files';
import { connectFor } from '../support/identity';
import { failureOf, signal } from '../support/ops';

// Opening an alias sends nothing, so these servers are never contacted.
const [DEV, PROD, OTHER] = ['dev', 'prod', 'other'].map((name) => `https://${name}.test`);

function configText(servers, current = Object.keys(servers)[0], namespace = undefined) {
  const names = Object.keys(servers);
  return stringify({
    'current-context': current,
    preferences: {},
    users: null,
    contexts: names.map((name) => ({ name, context: { cluster: name, user: name, namespace } })),
    clusters: names.map((name) => ({ name, cluster: { server: servers[name] } })),
  });
}
const configFile = (...args) => tempFile('config', configText(...args));
const byHost = (host, more = {}) => ({ host, apiKey: 'token', ...more });

function setUp(context, settings, overrides = {}) {
  const { connections, host } = connectFor(context, settings, overrides);
  const column = async (key) =>
    Object.fromEntries((await connections.aliases()).map((info) => [info.alias, info[key]]));
  return {
    connections,
    host,
    column,
    open: (alias = 'default', overlay = undefined) => connections.open(alias, overlay),
  };
}

describe('aliases', () => {
  test('are default, then those in settings, which win a clash, then contexts', async (context) => {
    const kubeconfig = configFile({ dev: DEV, prod: PROD, default: OTHER, '1.10': OTHER });
    const { column, host } = setUp(context, {
      kubeconfig,
      clusters: { prod: byHost(OTHER), live: { context: 'prod' } },
    });
    expect(Object.entries(await column('server'))).toEqual([
      ['default', DEV],
      ['prod', OTHER],
      ['live', PROD],
      ['dev', DEV],
      ['1.10', OTHER],
    ]);
    host.change({ ...host.user, showContexts: false });
    expect(await column('origin')).toEqual({
      default: 'default',
      prod: 'settings',
      live: 'settings',
    });
  });

  test('say which context is already listed under another name', async (context) => {
    const kubeconfig = configFile({ dev: DEV, prod: PROD });
    const { column, host } = setUp(context, { kubeconfig });
    const repeats = (settings) => {
      host.change({ kubeconfig, ...settings });
      return column('sameAs');
    };
    expect(await repeats({})).toEqual({ dev: 'default' });
    expect(await repeats({ context: 'prod', namespace: 'shop' })).toEqual({ prod: 'default' });
    expect(
      await repeats({ clusters: { dev: { protection: 'confirm' }, live: { context: 'prod' } } }),
    ).toEqual({ dev: 'default', prod: 'live' });

    // Another login, a namespace of its own, and another file's context of the same name.
    expect(await repeats({ apiKey: 'token' })).toEqual({});
    expect(await repeats({ clusters: { dev: { namespace: 'shop' } } })).toEqual({});
    const live = { kubeconfig: configFile({ prod: OTHER }) };
    expect(await repeats({ clusters: { live } })).toEqual({ dev: 'default' });
  });

  test('are none when nothing is set up', async (context) => {
    expect(await setUp(context, {}).column('server')).toEqual({});
  });

  test('look in KUBE_CONFIG_PATH, then KUBECONFIG, then the home folder', async (context) => {
    const home = tempFolder({ '.kube/config': configText({ a: DEV }) });
    const serverWith = async (env) => (await setUp(context, {}, { home, env }).open()).server;
    const KUBECONFIG = configFile({ a: PROD });
    expect(await serverWith({ KUBECONFIG: '', K8S_AUTH_HOST: '' })).toBe(DEV);
    expect(await serverWith({ KUBECONFIG })).toBe(PROD);
    expect(await serverWith({ KUBECONFIG, KUBE_CONFIG_PATH: configFile({ a: OTHER }) })).toBe(
      OTHER,
    );
  });

  test('K8S_AUTH_* moves default and adds contexts, but changes no named alias', async (context) => {
    const env = {
      K8S_AUTH_KUBECONFIG: configFile({ prod: OTHER, extra: OTHER }),
      K8S_AUTH_CONTEXT: 'extra',
      K8S_AUTH_VERIFY_SSL: 'No',
    };
    const { column } = setUp(
      context,
      { kubeconfig: configFile({ dev: DEV, prod: PROD }), clusters: { prod: {} } },
      { env },
    );
    expect(await column('server')).toEqual({ default: OTHER, prod: PROD, dev: DEV, extra: OTHER });
    expect(await column('verifySsl')).toEqual({
      default: false,
      prod: true,
      dev: true,
      extra: true,
    });
  });

  test('of two spellings of a variable, the one that Ansible reads first wins', async (context) => {
    const both = (first, second) => ({
      [`K8S_AUTH_${first}`]: 'false',
      [`K8S_AUTH_${second}`]: 'true',
    });
    const env = {
      K8S_AUTH_HOST: DEV,
      ...both('VALIDATE_CERTS', 'VERIFY_SSL'),
      ...both('CA_CERT', 'SSL_CA_CERT'),
      ...both('CLIENT_CERT', 'CERT_FILE'),
      ...both('CLIENT_KEY', 'KEY_FILE'),
    };
    const { fields } = await setUp(context, {}, { env }).connections.check('default', { signal });
    expect(fields.map(({ source }) => source.replace('K8S_AUTH_', ''))).toEqual([
      'HOST',
      'CLIENT_CERT',
      'CLIENT_KEY',
      'CA_CERT',
      'VALIDATE_CERTS',
    ]);
  });

  test('kubeconfigData loses to kubeconfig, but not to one from a lower layer', async (context) => {
    const kubeconfigData = btoa(configText({ a: OTHER }));
    const { open } = setUp(context, { kubeconfig: configFile({ a: DEV }), kubeconfigData });
    expect((await open()).server).toBe(DEV);
    expect((await open('default', { kubeconfigData })).server).toBe(OTHER);
  });

  test('expand variables and ~, and take relative paths from the workspace', async (context) => {
    const folder = tempFolder({ 'k/config': configText({ a: DEV }) });
    const paths = [
      '~/k/config',
      '${workspaceFolder}/k/config',
      '${env:HERE}/k/config',
      'k/config',
      ['missing', 'k/config'],
    ];
    const { open } = setUp(
      context,
      {},
      { home: folder, workspaceFolder: () => folder, env: { HERE: folder } },
    );
    for (const kubeconfig of paths)
      expect((await open('default', { kubeconfig })).server).toBe(DEV);
  });

  test.for([
    ['a byte order mark and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['lone carriage returns', (text) => text.replaceAll('\n', '\r')],
    ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['document markers', (text) => `---\n${text}---\n`],
  ])('read a kubeconfig with %s', async ([, save], context) => {
    const kubeconfig = tempFile('config', save(configText({ a: DEV })));
    expect((await setUp(context, { kubeconfig }).open()).server).toBe(DEV);
  });

  test('keep their connection through a change of namespace, and lose it with the server', async (context) => {
    const kubeconfig = configFile({ a: DEV });
    const { open } = setUp(context, { kubeconfig });
    const first = await open();
    writeFileSync(kubeconfig, configText({ a: DEV }, 'a', 'shop'));
    expect(await open()).toBe(first);
    expect([first.namespace, first.closed.aborted]).toEqual(['shop', false]);
    writeFileSync(kubeconfig, configText({ a: PROD }));
    expect((await open()).server).toBe(PROD);
    expect(first.closed.aborted).toBe(true);
  });

  test('keep their connection when the namespaces to show change', async (context) => {
    const { open, host } = setUp(context, byHost(DEV));
    const first = await open();
    host.change(byHost(DEV, { namespaces: ['shop'] }));
    expect(await open()).toBe(first);
    expect([first.namespaces, first.revision]).toEqual([['shop'], 1]);
  });

  test('get a stored secret only for the server that it was entered for', async (context) => {
    const storedSecret = async (alias, server) =>
      alias === 'x' && server === PROD ? 'token' : undefined;
    const entry = { host: `${PROD}:443/`, storedCredential: true };
    const { open, host } = setUp(
      context,
      { kubeconfig: configFile({ a: DEV }), clusters: { x: entry } },
      { storedSecret },
    );
    expect((await open('x')).server).toBe(PROD);
    host.workspace = { clusters: { x: { host: OTHER } } };
    expect((await failureOf(open('x'))).message).toContain(
      `no credential was entered for ${OTHER}`,
    );
  });
});

describe('bad input names the field and where it came from', () => {
  const kubeconfig = configFile({ dev: DEV });
  const broken = tempFile('config', 'clusters:\n  - name: a\n   oops: [');
  const missing = join(tempFolder(), 'missing');
  test.for([
    [
      { kubeconfig },
      { K8S_AUTH_VERIFY_SSL: 'maybe' },
      'K8S_AUTH_VERIFY_SSL must be true or false, not "maybe".',
    ],
    [
      { kubeconfig },
      { K8S_AUTH_CONTEXT: 'nope' },
      `K8S_AUTH_CONTEXT names the context "nope", which is not in ${kubeconfig}.`,
    ],
    [{ kubeconfig: broken }, {}, `${broken} does not parse at line 3`],
    [
      { kubeconfig: tempFile('config', `\`\`\`yaml\n${configText({ dev: DEV })}\`\`\`\n`) },
      {},
      'line 1, column 1: This is a Markdown fence. Remove it.',
    ],
    [
      { kubeconfig: missing },
      {},
      `kubeops.kubeconfig in user settings names ${missing}, which does not exist.`,
    ],
    [{ kubeconfig: tempFolder() }, {}, 'which is not a file'],
    [{ kubeconfig: tempFile('pod', 'kind: Pod') }, {}, 'is not a kubeconfig'],
    [{ kubeconfig: configFile({ dev: DEV }, '') }, {}, 'has no current context'],
    [
      { kubeconfigData: 'not base64!' },
      {},
      'kubeops.kubeconfigData in user settings is not valid base64.',
    ],
    [byHost('ftp://x.test'), {}, 'kubeops.host in user settings must be a URL'],
    [
      byHost(DEV, { caCert: kubeconfig }),
      {},
      'kubeops.caCert in user settings contains no PEM certificate.',
    ],
    [
      byHost(DEV, { apiKey: '${env:TOKEN}' }),
      {},
      'kubeops.apiKey in user settings uses ${env:TOKEN}, which is not set.',
    ],
    [
      { host: DEV, password: 'x' },
      { K8S_AUTH_USERNAME: 'ann' },
      'K8S_AUTH_USERNAME needs a password beside it.',
    ],
    [
      byHost(DEV, { impersonateGroups: ['a'] }),
      {},
      'kubeops.impersonateGroups in user settings needs a user',
    ],
    [byHost(DEV), { HTTPS_PROXY: 'gopher://x.test' }, 'HTTPS_PROXY must be a URL'],
    [{ inCluster: true }, {}, 'kubeops.inCluster in user settings is true, but this is not a pod'],
    [{}, {}, 'No cluster is configured'],
  ])('%#', async ([settings, env, words], context) => {
    const error = await failureOf(setUp(context, settings, { env }).open());
    expect(error).toMatchObject({
      code: 'InvalidConfig',
      cluster: 'default',
      message: expect.stringContaining(words),
    });
  });

  test('in aliases and calls, and spoils no other alias', async (context) => {
    const { open } = setUp(context, {
      kubeconfig,
      clusters: { typo: { contxt: 'dev' }, text: 'dev' },
    });
    const messageOf = async (...args) => (await failureOf(open(...args))).message;
    expect(await messageOf('typo')).toBe(
      'kubeops.clusters["typo"].contxt in user settings is not a connection field.',
    );
    expect(await messageOf('text')).toContain('must be an object');
    expect(await messageOf('constructor')).toContain('There is no cluster "constructor"');
    expect(await messageOf('dev', { verifySsl: 7 })).toBe(
      'The argument connection.verifySsl must be true or false.',
    );
    expect((await open('dev')).server).toBe(DEV);
  });
});

describe('protection', () => {
  const kubeconfig = configFile({ dev: DEV, prod: PROD, again: 'HTTPS://Prod.Test:443/' });

  test('follows the server to every alias, context and call, and no argument loosens it', async (context) => {
    const clusters = {
      prod: { protection: 'confirm' },
      strict: byHost(PROD, { protection: 'readOnly' }),
      lax: byHost(PROD, { protection: 'none' }),
    };
    const { column, open } = setUp(context, { kubeconfig, clusters });
    expect(await column('protection')).toEqual({
      default: 'none',
      dev: 'none',
      prod: 'readOnly',
      strict: 'readOnly',
      lax: 'readOnly',
      again: 'readOnly',
    });
    const levelOf = async (...args) => (await open(...args)).protection();
    expect(await levelOf('default', byHost('prod.test', { protection: 'none' }))).toBe('readOnly');
    expect(await levelOf('default', { context: 'again' })).toBe('readOnly');
    expect(await levelOf('dev', { protection: 'confirm' })).toBe('confirm');
    expect(await levelOf('dev')).toBe('none');
  });

  test.for([
    { clusters: { prod: { protection: 'none' } } },
    { clusters: { prod: { context: 'dev' } } },
    { clusters: { prod: null } },
    { kubeconfig: configFile({ prod: OTHER }) },
  ])('a workspace cannot loosen it: %j', async (workspace, context) => {
    const { open } = setUp(
      context,
      { kubeconfig, clusters: { prod: { protection: 'readOnly' }, side: byHost(PROD) } },
      { workspace },
    );
    expect(await (await open('side')).protection()).toBe('readOnly');
  });

  test('a workspace can tighten it, with effect on a connection that is open', async (context) => {
    const { open, host } = setUp(context, { kubeconfig });
    const connection = await open('dev');
    expect(await connection.protection()).toBe('none');
    host.workspace = { protection: 'confirm' };
    expect(await connection.protection()).toBe('confirm');
  });

  test.for([
    { protection: 'readonly' },
    { protection: 'readOnly', verifySsl: 'maybe' },
    { protection: 'readOnly', apiKey: '${env:UNSET}' },
  ])('holds when its alias is faulty: %j', async (prod, context) => {
    const { open } = setUp(context, { kubeconfig, clusters: { prod } });
    expect(await (await open('again')).protection()).toBe('readOnly');
  });

  test('holds when its alias names a server and has lost its credential and context', async (context) => {
    const { open } = setUp(context, {
      kubeconfig,
      clusters: { x: { host: PROD, context: 'gone', protection: 'readOnly' } },
    });
    expect(await (await open('prod')).protection()).toBe('readOnly');
  });

  test("holds when its alias's kubeconfig disappears", async (context) => {
    const own = configFile({ a: PROD });
    const connection = await setUp(context, {
      kubeconfig,
      clusters: { x: { kubeconfig: own, protection: 'confirm' } },
    }).open('prod');
    expect(await connection.protection()).toBe('confirm');
    rmSync(own);
    expect(await connection.protection()).toBe('confirm');
  });

  test.for([
    ['HTTPS://User:pw@Prod.Test:443//?x#y', 'https://prod.test'],
    ['prod.test:6443', 'https://prod.test:6443'],
    ['https://[0:0::1]:6443/', 'https://[::1]:6443'],
    ['http://prod.test:80/k8s/clusters/C-1/', 'http://prod.test/k8s/clusters/C-1'],
  ])('%s is the server %s', ([value, normal]) => {
    expect(normaliseServer({ value, source: '' })).toBe(normal);
  });
});

test.for([
  ['empty', ''],
  ['half edited', 'clusters: ['],
])(
  'a connection outlasts a kubeconfig that is %s, but not its context',
  async ([, text], context) => {
    const kubeconfig = configFile({ dev: DEV });
    const { connections, host, open } = setUp(context, {
      kubeconfig: [tempFile('stub', ''), kubeconfig],
    });
    const connection = await open('dev');
    const rewrite = (text) =>
      new Promise((resolve) => {
        connections.onDidChange(resolve);
        writeFileSync(kubeconfig, text);
      });
    await rewrite(text);
    await new Promise((resolve) => (connections.onDidChange(resolve), host.change(host.user)));
    await expect(open('dev')).rejects.toMatchObject({ code: 'InvalidConfig' });
    await rewrite(configText({ dev: DEV }));
    expect(await open('dev')).toBe(connection);
    await rewrite(configText({}));
    expect(connection.closed.aborted).toBe(true);
  },
);

describe('proxies', () => {
  const given = (value) => ({ value, source: 'given' });
  const choose = (server, { fields = {}, kubeconfig = undefined, editor = {}, env = {} }) =>
    chooseProxy(server, fields, kubeconfig, { env, editorProxy: () => editor })?.value.url;

  test('are the field, then the kubeconfig, then the editor, then the environment', () => {
    const sources = Object.entries({
      fields: { proxy: given('a:1') },
      kubeconfig: given('b:1'),
      editor: { url: 'c:1' },
      env: { https_proxy: 'd:1', HTTP_PROXY: 'e:1' },
    });
    const chosen = sources.map((_, index) => choose(DEV, Object.fromEntries(sources.slice(index))));
    expect(chosen).toEqual(['a', 'b', 'c', 'd'].map((name) => `http://${name}:1/`));
    expect(choose('http://dev.test', Object.fromEntries(sources.slice(3)))).toBe('http://e:1/');
  });

  test('NO_PROXY does not undo a proxy that was set for the cluster', () => {
    expect(choose(DEV, { kubeconfig: given('b:1'), env: { NO_PROXY: '*' } })).toBe('http://b:1/');
  });

  test.for([
    ['a.corp.test', 'x.test, corp.test', true],
    ['a.corp.test', '.CORP.test', true],
    ['corp.test', '*.corp.test', true],
    ['notcorp.test', 'corp.test', false],
    ['corp.test:6443', 'corp.test:6443', true],
    ['corp.test', 'corp.test:6443', false],
    ['10.1.2.3', '10.0.0.0/8', true],
    ['11.1.2.3', '10.0.0.0/8,10.0.0.0/99,2.3', false],
    ['[fd00::1]', 'fd00::/8', true],
    ['[fd00::1]:6443', '[fd00:0::1]:6443', true],
    ['[fd00::1]', 'fd00::1', true],
    ['corp.test', '*', true],
    ['localhost', '', true],
    ['corp.test', ',', false],
  ])('%s with NO_PROXY=%s goes direct: %s', ([server, NO_PROXY, direct]) => {
    expect(
      choose(`https://${server}`, { env: { HTTPS_PROXY: 'p:1', NO_PROXY } }) === undefined,
    ).toBe(direct);
  });
});
