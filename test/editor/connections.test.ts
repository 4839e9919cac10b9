import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import {
  eventually,
  issueCertificate,
  limitedUser,
  onSandbox,
  pod,
  sandbox,
  tempFile,
  tempFolder,
  useNamespace,
  writeFiles,
} from '../support';
import { useEditor } from '../support/editor';
import { kubeconfigFor, plugin } from '../support/identity';
import { failureOf } from '../support/ops';
import { startFront, startProxy } from '../support/proxies';
import { story } from '../support/story';

const TRACE = 1;

describe.runIf(onSandbox)('connections in the editor', () => {
  const ns = useNamespace('connections');
  const marker = join(tempFolder(), 'plugin-ran');
  const proxies = {};
  let user;

  beforeAll(async () => {
    const script = 'echo started; echo served > /tmp/index.html; exec httpd -f -p 8080 -h /tmp';
    await ns.kubectl.create(pod('web', { script }));
    user = await issueCertificate(join(tempFolder(), 'fay'), {
      subject: '/O=system:masters/CN=fay',
      issuer: sandbox(),
    });
    for (const scheme of ['http', 'https', 'socks5'])
      proxies[scheme] = await startProxy(scheme, 'me:proxy-password');
  });
  afterAll(() => Object.values(proxies).forEach(({ close }) => close()));

  const editor = useEditor(() => {
    const { server, caCert, token } = sandbox();
    const kubeconfig = kubeconfigFor(
      plugin(`fs.writeFileSync('${marker}', ''); answer({ token: '${token}' })`),
    );
    const ofWorkspace = {
      'kubeops.kubeconfig': kubeconfig,
      'kubeops.clusters': { theirs: { kubeconfig, context: 'test' } },
    };
    return {
      trusted: false,
      files: { '.vscode/settings.json': JSON.stringify(ofWorkspace) },
      env: {
        KUBECONFIG: undefined,
        K8S_AUTH_HOST: server,
        K8S_AUTH_SSL_CA_CERT: caCert,
        K8S_AUTH_CERT_FILE: user.cert,
        K8S_AUTH_KEY_FILE: user.key,
      },
    };
  });

  beforeAll(async () => {
    await editor.command('kubeops.showOutput');
    await editor.page.locator('.output-view .monaco-editor').waitFor();
    await editor.command(`workbench.action.output.activeOutputLogLevel.${TRACE}`);
    await editor.command('workbench.action.closePanel');
  });

  const run = (id, args = {}) => editor.command(`kubeops.${id}`, args);
  const savedClusters = () =>
    editor.evaluate(
      ({ workspace }) =>
        workspace.getConfiguration('kubeops').inspect('clusters').globalValue ?? {},
    );

  const chooseFile = (path) => editor.quickInput.chooseFile(path, 'workspace');

  /** A request, a watch, logs, exec and a port-forward. */
  async function useEveryRoad(cluster) {
    await ns.kubectl.ready('pod/web');
    const target = { cluster, namespace: ns.name, name: 'web' };
    expect(await run('ping', { cluster })).toBe(true);
    const watching = run('waitFor', {
      ...target,
      kind: 'Pod',
      jsonpath: '{.metadata.labels.seen}',
      value: cluster,
    });
    await expect.poll(() => run('logs', target)).toBe('started\n');
    expect(await run('exec', { ...target, command: 'echo hello' })).toMatchObject({
      stdout: 'hello\n',
      exitCode: 0,
    });
    const { localPort } = await run('portForward', { ...target, kind: 'Pod', port: 8080 });
    expect(
      await eventually(async () => (await fetch(`http://127.0.0.1:${localPort}`)).text(), 20),
    ).toBe('served\n');
    await run('stopForward', { localPort });
    await ns.kubectl('label', 'pod/web', '--overwrite', `seen=${cluster}`);
    expect(await watching).toBe(true);
  }

  function logs() {
    const folder = join(editor.home, 'data', 'logs');
    return readdirSync(folder, { recursive: true })
      .filter((name) => /exthost.*\.log$/.test(name))
      .map((name) => readFileSync(join(folder, name), 'utf8'))
      .join('\n');
  }

  beforeEach(() => editor.setSetting('kubeops.clusters', undefined));

  // Whatever a test has done, no credential is in any of the editor's logs.
  afterEach(() => {
    const passwords = ['proxy-password', 'wrong-password', 'gateway-password'];
    const key = readFileSync(user.key, 'utf8').split('\n')[1];
    const logged = logs();
    const credentials = [sandbox().token, 'wrong-token', ...passwords, key];
    expect(credentials.filter((each) => logged.includes(each))).toEqual([]);
  });

  const step = story();

  step("an untrusted workspace's connection settings are ignored", async () => {
    expect(await editor.evaluate(({ workspace }) => workspace.isTrusted)).toBe(false);
    expect(await run('listClusters')).toEqual(['default']);
    expect((await failureOf(run('ping', { cluster: 'theirs' }))).code).toBe('InvalidConfig');
    expect(existsSync(marker)).toBe(false);
  });

  test('Check Connection says who you are, and where each field came from', async () => {
    await editor.tree.menu(['default'], 'Check Connection');
    await expect.poll(async () => (await editor.documents.active())?.text).toContain('it works');
    const { text } = await editor.documents.active();
    expect(text).toContain('you are fay');
    expect(text).toContain('from K8S_AUTH_CERT_FILE');
    await editor.screenshot('check connection');

    await run('checkConnection', { connection: { apiKey: 'wrong-token' }, interactive: true });
    await expect
      .poll(async () => (await editor.documents.active()).text)
      .toMatch(/Identity: +failed[^]*What to do/);
    await editor.screenshot('check connection failure');
    await editor.documents.closeAll();
  });

  test('Add Cluster keeps a token out of settings and bound to its server, and Remove Cluster forgets it', async () => {
    const { server, token } = sandbox();
    const caCert = tempFile('ca.crt', readFileSync(sandbox().caCert));
    const { quickInput, dialog } = editor;
    await editor.tree.titleAction(/Add Cluster/);
    await quickInput.waitFor('How do you log in?');
    await quickInput.pick('Token');
    await quickInput.waitFor("server's URL");
    await quickInput.answer(server);
    await quickInput.waitFor('bearer token');
    await quickInput.answer(token);
    await quickInput.waitFor('A name');
    await quickInput.answer('added');
    expect(await dialog.text()).toContain('not signed by a trusted authority');
    await editor.screenshot('add cluster failure');
    await dialog.click('Choose CA File');
    await chooseFile(caCert);
    expect(await editor.notifications.waitFor('Added added')).toContain('you are admin');

    expect(await savedClusters()).toEqual({
      added: { host: server, caCert, storedCredential: true },
    });
    await expect.poll(() => editor.tree.children(['added'])).toContain('Nodes');
    await editor.tree.collapse(['added']);
    await editor.notifications.clear();

    const { added } = await savedClusters();
    await editor.setSetting('kubeops.clusters', {
      added: { ...added, host: proxies.https.url, verifySsl: false },
    });
    expect((await failureOf(run('ping', { cluster: 'added' }))).message).toContain(
      'no credential was entered',
    );
    await expect
      .poll(async () => (await editor.tree.read(['added'])).description)
      .toContain('TLS not verified');

    await editor.tree.menu(['added'], 'Remove Cluster…');
    await editor.dialog.click('Remove');
    await expect.poll(() => editor.tree.children()).toEqual(['default']);
    await editor.setSetting('kubeops.clusters', { added });
    expect((await failureOf(run('ping', { cluster: 'added' }))).message).toContain(
      'no credential was entered',
    );
  });

  test('Add Cluster takes a context from a kubeconfig file', async () => {
    const kubeconfig = kubeconfigFor({ token: sandbox().token });
    await editor.palette('Kube Ops: Add Cluster…');
    await editor.quickInput.pick('Kubeconfig file');
    await chooseFile(kubeconfig);
    await editor.quickInput.waitFor('A name');
    await editor.quickInput.input.press('Enter');
    await editor.notifications.waitFor('Added test');
    expect(await savedClusters()).toEqual({ test: { kubeconfig, context: 'test' } });
    await editor.notifications.clear();
  });

  test('Add Cluster asks a user who may not list namespaces for theirs', async () => {
    const { token } = await limitedUser(ns.name, [{ resources: ['pods'], verbs: ['list'] }]);
    const kubeconfig = kubeconfigFor({ token });
    await editor.palette('Kube Ops: Add Cluster…');
    await editor.quickInput.pick('Kubeconfig file');
    await chooseFile(kubeconfig);
    await editor.quickInput.waitFor('A name');
    await editor.quickInput.answer('mine');
    await editor.quickInput.waitFor('You are not allowed to list the namespaces of mine');
    await editor.screenshot('add cluster namespace');
    await editor.quickInput.answer(ns.name);
    await expect
      .poll(savedClusters)
      .toEqual({ mine: { kubeconfig, context: 'test', namespace: ns.name } });
    await expect.poll(() => editor.tree.children(['mine'])).toContain(ns.name);
    await editor.tree.collapse(['mine']);
    await editor.notifications.clear();
  });

  test('Add Cluster takes a client certificate', async () => {
    const { quickInput } = editor;
    await editor.palette('Kube Ops: Add Cluster…');
    await quickInput.pick('Client certificate');
    await quickInput.waitFor("server's URL");
    await quickInput.answer(sandbox().server);
    await chooseFile(user.cert);
    await quickInput.waitFor('Client key');
    await chooseFile(user.key);
    await quickInput.waitFor('A name');
    await quickInput.answer('certified');
    await editor.dialog.click('Skip Verification');
    expect(await editor.notifications.waitFor('Added certified')).toContain('you are fay');
    expect(await savedClusters()).toEqual({
      certified: {
        host: sandbox().server,
        clientCert: user.cert,
        clientKey: user.key,
        verifySsl: false,
      },
    });
    await editor.notifications.clear();
  });

  test('Add Cluster takes a password, and keeps the other answers when it is refused', async (context) => {
    const { quickInput, dialog } = editor;
    const admitted = `Basic ${btoa('ann:gateway-password')}`;
    const gateway = await startFront(({ authorization }) => authorization === admitted);
    context.onTestFinished(gateway.close);
    const answer = async (prompt, text) => {
      await quickInput.waitFor(prompt);
      await quickInput.answer(text);
    };
    await editor.palette('Kube Ops: Add Cluster…');
    await quickInput.pick('User and password');
    await answer("server's URL", gateway.url);
    await answer('user name', 'ann');
    await answer('The password', 'wrong-password');
    await answer('A name', 'gated');
    expect(await dialog.text()).toMatch(/failed at "Identity".*the user name that you entered/s);

    await dialog.click('Change Answers');
    for (const kept of [gateway.url, 'ann']) {
      await expect.poll(() => quickInput.input.inputValue()).toBe(kept);
      await quickInput.input.press('Enter');
    }
    await answer('The password', 'gateway-password');
    expect(await editor.notifications.waitFor('Added gated')).toContain('you are admin');
    expect(await savedClusters()).toEqual({
      gated: { host: gateway.url, username: 'ann', storedCredential: true },
    });
    expect(await run('ping', { cluster: 'gated' })).toBe(true);
    await editor.notifications.clear();
  });

  test('a call can add a cluster, but cannot replace or remove a protected one', async () => {
    const { server, caCert, token } = sandbox();
    const connection = { host: server, caCert, apiKey: token };
    expect(
      (
        await failureOf(
          run('addCluster', { name: 'x', connection: { ...connection, apiKey: 'wrong-token' } }),
        )
      ).code,
    ).toBe('Unauthorized');
    expect(
      await run('addCluster', { name: 'x', connection: { ...connection, protection: 'readOnly' } }),
    ).toEqual({ cluster: 'x', server });
    expect((await failureOf(run('addCluster', { name: 'x', connection }))).code).toBe('Conflict');
    expect((await failureOf(run('removeCluster', { cluster: 'x' }))).code).toBe('Protected');
  });

  test("a plugin's device code shows while it runs, and the login can be cancelled", async () => {
    const waiting = plugin(
      `console.error('Open https://login.test/device and enter ABCD-1234. [x](command:kubeops.refresh)'); setInterval(() => {}, 1000)`,
    );
    await editor.setSetting('kubeops.clusters', { test: { kubeconfig: kubeconfigFor(waiting) } });
    await editor.tree.expand(['test']);
    await editor.notifications.waitFor('ABCD-1234');
    expect(await editor.page.locator('.notification-list-item-message a').allInnerTexts()).toEqual([
      'https://login.test/device',
    ]);
    await editor.screenshot('device code');
    await editor.notifications.click('ABCD-1234', 'Cancel');
    await expect
      .poll(async () => (await editor.tree.read(['test', /./])).description)
      .toBe('The login was cancelled.');
    await editor.screenshot('login cancelled');
  });

  test('a rotated token and a change of namespaces reach the tree, and end no forward', async () => {
    const { token, name } = await limitedUser(ns.name, [{ resources: ['*'], verbs: ['*'] }]);
    const kubeconfig = kubeconfigFor({ token });
    const configure = (namespaces) =>
      editor.setSetting('kubeops.clusters', {
        rotating: { kubeconfig, context: 'test', namespaces },
      });
    const rotate = (next) =>
      writeFileSync(kubeconfig, readFileSync(kubeconfigFor({ token: next })));
    await configure(['default']);
    await expect.poll(() => editor.tree.children(['rotating'])).toContain('default');
    await ns.kubectl.ready('pod/web');
    const target = { cluster: 'rotating', kind: 'Pod', namespace: ns.name, name: 'web' };
    const { localPort } = await run('portForward', { ...target, port: 8080 });

    await configure([ns.name]);
    await expect.poll(() => editor.tree.children(['rotating'])).toContain(ns.name);
    rotate(`${token}x`);
    expect(await run('ping', { cluster: 'rotating' })).toBe(false);
    const pods = ['rotating', ns.name, 'Pods'];
    await editor.tree.expand(pods);
    await expect
      .poll(async () => (await editor.tree.read([...pods, /./])).description)
      .toContain('did not accept the credential');
    rotate((await ns.kubectl('create', 'token', name)).trim());
    await expect.poll(() => editor.tree.children(pods)).toEqual(['web']);

    expect(await (await fetch(`http://127.0.0.1:${localPort}`)).text()).toBe('served\n');
    await run('stopForward', { localPort });
  });

  test('a client certificate from K8S_AUTH_* alone holds on every road', async () => {
    await useEveryRoad('default');
  });

  // Only a proxy can reach this name, and only the certificate is let in.
  const behindProxy = () => ({
    host: 'https://sandbox.test:6443',
    caCert: sandbox().caCert,
    clientCert: user.cert,
    clientKey: user.key,
  });
  const withLogin = ({ url }) => url.replace('//', '//me:proxy-password@');

  test.for(['https', 'socks5'])(
    'so does a %s proxy, whose connections are reused',
    async (scheme) => {
      await editor.setSetting('kubeops.clusters', {
        [scheme]: { ...behindProxy(), proxy: withLogin(proxies[scheme]) },
      });
      await useEveryRoad(scheme);
      await run('ping', { cluster: scheme });
      const before = proxies[scheme].tunnels.length;
      for (let i = 0; i < 5; i++) expect(await run('ping', { cluster: scheme })).toBe(true);
      expect(proxies[scheme].tunnels).toHaveLength(before);
    },
  );

  test("so does VS Code's http.proxy", async () => {
    await editor.setSetting('kubeops.clusters', { fallback: behindProxy() });
    await editor.setSetting('http.proxy', withLogin(proxies.http));
    await useEveryRoad('fallback');
    expect(proxies.http.tunnels.map(({ target }) => target)).toContain('sandbox.test:6443');
    await editor.setSetting('http.proxy', undefined);
  });

  step('trusting the workspace brings its settings in, with no reload', async () => {
    await editor.trustWorkspace();
    await expect.poll(() => run('listClusters')).toContain('theirs');
    expect(existsSync(marker)).toBe(false);
    expect(await run('ping', { cluster: 'theirs' })).toBe(true);
    expect(existsSync(marker)).toBe(true);
    await expect.poll(logs).toMatch(/theirs: GET \/api: ok/);

    writeFiles(editor.workspace, { '.vscode/settings.json': '{}' });
    await expect.poll(() => run('listClusters')).toEqual(['default']);
  });
});
