import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inspect } from 'node:util';
import { describe, expect, test } from 'vitest';
import { Clusters, CONFIG_MAP } from '../../src/ops';
import {
  configMap,
  freshNamespace,
  eventually,
  issueCertificate,
  onSandbox,
  sandbox,
  tempFile,
  tempFolder,
} from '../support';
import { connectFor, kubeconfigFor, plugin } from '../support/identity';
import { failureOf, signal } from '../support/ops';
import { startFront, startProxy } from '../support/proxies';

const adminPlugin = (more = '') => plugin(`answer({ token: '${sandbox().token}', ${more} })`);

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

describe.runIf(onSandbox).concurrent('exec plugins', () => {
  test('runs only when asked, once for many requests and aliases, and is told of the cluster', async (context) => {
    const seen = tempFile('seen', '');
    const script = `fs.writeFileSync(process.env.SEEN, process.env.KUBERNETES_EXEC_INFO); answer({ token: '${sandbox().token}' })`;
    const user = plugin(script, { env: [{ name: 'SEEN', value: seen }], provideClusterInfo: true });
    const extensions = [
      {
        name: 'client.authentication.k8s.io/exec',
        extension: { audience: 'x', port: 8, strict: true },
      },
    ];
    const { whoAmI, connections, host } = connectFor(context, {
      kubeconfig: kubeconfigFor(user, { extensions }),
    });
    await connections.aliases();
    await (await connections.open('test')).protection();
    expect(host.logins).toEqual([]);

    await Promise.all(
      ['default', 'test', 'default', 'test', 'default'].map((alias) => whoAmI(alias)),
    );
    expect((await whoAmI()).username).toBe('admin');
    expect(host.logins).toHaveLength(1);
    expect(JSON.parse(readFileSync(seen, 'utf8'))).toEqual({
      kind: 'ExecCredential',
      apiVersion: user.exec.apiVersion,
      spec: {
        interactive: false,
        cluster: {
          server: sandbox().server,
          'certificate-authority-data': readFileSync(sandbox().caCert, 'base64'),
          config: extensions[0].extension,
        },
      },
    });
  });

  test('runs again once its credential has expired', async (context) => {
    const kubeconfig = kubeconfigFor(
      adminPlugin('expirationTimestamp: new Date(Date.now() + 1500)'),
    );
    const { whoAmI, host } = connectFor(context, { kubeconfig });
    await eventually(async () => (await whoAmI()).username === 'admin' && host.logins.length === 2);
    expect(host.logins).toHaveLength(2);
  });

  test('may give a client certificate, and be named relative to the kubeconfig', async (context) => {
    const { cert, key } = await issueCertificate(join(tempFolder(), 'erin'), {
      subject: '/CN=erin',
      issuer: sandbox(),
    });
    const status = {
      clientCertificateData: readFileSync(cert, 'utf8'),
      clientKeyData: readFileSync(key, 'utf8'),
    };
    const kubeconfig = kubeconfigFor(
      plugin(`answer(${JSON.stringify(status)})`, { command: './login' }),
    );
    writeFileSync(
      join(dirname(kubeconfig), 'login'),
      `#!/bin/sh\nexec "${process.execPath}" "$@"`,
      { mode: 0o755 },
    );
    expect((await connectFor(context, { kubeconfig }).whoAmI()).username).toBe('erin');
  });

  test('is renewed once on a 401, however many requests get one', async (context) => {
    const tokens = tempFile('tokens', `revoked ${sandbox().token}`);
    const script = `const [token, ...rest] = fs.readFileSync('${tokens}', 'utf8').split(' '); fs.writeFileSync('${tokens}', rest.join(' ')); answer({ token })`;
    const { whoAmI, host } = connectFor(context, { kubeconfig: kubeconfigFor(plugin(script)) });
    const users = await Promise.all([whoAmI(), whoAmI(), whoAmI()]);
    expect(users.map(({ username }) => username)).toEqual(['admin', 'admin', 'admin']);
    expect(host.logins).toHaveLength(2);
  });

  test.for([
    [
      'fails',
      `console.error('Your session has expired'); process.exit(3)`,
      'exited with 3: Your session has expired',
      1,
    ],
    ['prints nonsense', `console.log('hello')`, 'did not print an ExecCredential', 1],
    [
      'gives a token that is refused',
      `answer({ token: 'revoked' })`,
      'did not accept the credential from user "test"',
      2,
    ],
  ])(
    'one that %s is not run again at once, unless the user asks',
    async ([, script, words, runs], context) => {
      const { whoAmI, host, connections } = connectFor(context, {
        kubeconfig: kubeconfigFor(plugin(script)),
      });
      for (let i = 0; i < 3; i++) {
        expect(await failureOf(whoAmI())).toMatchObject({
          code: 'Unauthorized',
          cluster: 'default',
          message: expect.stringContaining(words),
        });
      }
      expect(host.logins).toHaveLength(runs);
      connections.allowLogin('default');
      await failureOf(whoAmI());
      expect(host.logins).toHaveLength(runs + 1);
    },
  );

  test.for(['its display', 'its last waiter'])(
    'shows stderr while it runs, holds up no other cluster, and is ended by %s',
    async (how, context) => {
      const kubeconfig = kubeconfigFor(
        plugin(`console.error('Enter code', process.pid); setInterval(() => {}, 1000)`),
      );
      const { whoAmI, host } = connectFor(context, {
        kubeconfig,
        clusters: { other: { kubeconfig: sandbox().kubeconfig } },
      });
      const waiter = new AbortController();
      const failure = failureOf(whoAmI('default', undefined, waiter.signal));
      const pid = Number(await eventually(() => /Enter code (\d+)/.exec(host.logins[0].text)[1]));
      expect((await whoAmI('other')).username).toBe('admin');
      expect(isRunning(pid)).toBe(true);

      if (how === 'its display') host.logins[0].cancel();
      else waiter.abort();
      expect((await failure).code).toBe('Cancelled');
      await eventually(() => host.logins[0].ended && !isRunning(pid));
    },
  );

  test('a watch comes back by itself after one has failed, unless it had waited for a person', async (context) => {
    const ns = await freshNamespace(context, 'vpn');
    const network = tempFile('network', 'up');
    /** Its token has always just expired, so each request runs it. */
    const whileDown = (script) =>
      plugin(`if (fs.readFileSync('${network}', 'utf8') === 'down') { ${script} }
        else answer({ token: '${sandbox().token}', expirationTimestamp: new Date(1000) })`);
    const watchWith = async (user) => {
      const { connections, host } = connectFor(context, { kubeconfig: kubeconfigFor(user) });
      const timing = { watchSeconds: 2, pollSeconds: 1 };
      const { store } = await new Clusters(connections, timing).open('default');
      const { feed } = store.subscribe({ type: CONFIG_MAP, namespace: ns.name }, () => {});
      await eventually(() => feed.state === 'live');
      return { feed, host, connections };
    };
    const [alone, asking] = await Promise.all([
      watchWith(whileDown(`console.error('no route to host'); process.exit(1)`)),
      watchWith(whileDown(`console.error('Open https://login.test'); setInterval(() => {}, 1000)`)),
    ]);
    writeFileSync(network, 'down');
    await eventually(() => alone.feed.error.message.includes('no route to host'));
    await eventually(() => asking.host.logins.at(-1).text.includes('Open'));
    asking.host.logins.at(-1).cancel();
    const { length: runs } = asking.host.logins;
    writeFileSync(network, 'up');
    await eventually(() => alone.feed.state === 'live');
    expect([asking.feed.state, asking.host.logins.length]).toEqual(['stale', runs]);
    asking.connections.allowLogin('default');
    await eventually(() => asking.feed.state === 'live');
  });

  test('a missing one shows its installHint and the PATH', async (context) => {
    const PATH = tempFolder();
    const kubeconfig = kubeconfigFor(
      plugin('', { command: 'acme-login', installHint: 'Run: brew install acme\n' }),
    );
    expect(
      await failureOf(connectFor(context, { kubeconfig }, { env: { PATH } }).whoAmI()),
    ).toMatchObject({
      message: `The credential plugin acme-login was not found on the PATH ${PATH}.`,
      hint: 'Run: brew install acme',
    });
  });
});

describe.runIf(onSandbox).concurrent('a kuberc', () => {
  const kuberc = (policy, allowed = undefined) =>
    JSON.stringify({
      apiVersion: 'kubectl.config.k8s.io/v1beta1',
      kind: 'Preference',
      credentialPluginPolicy: policy,
      credentialPluginAllowlist: allowed,
    });
  const PATH = dirname(process.execPath);
  const byName = [{ command: 'node' }];

  /** Logs in with `node`, given by its path unless `more` says otherwise. */
  function logIn(context, text, { env = {}, more = {} } = {}) {
    const kubeconfig = kubeconfigFor(plugin(`answer({ token: '${sandbox().token}' })`, more));
    const home = tempFolder({ '.kube/kuberc': text });
    const { whoAmI, host } = connectFor(context, { kubeconfig }, { home, env: { PATH, ...env } });
    return { user: whoAmI().then(({ username }) => username), host };
  }

  test.for([
    ['DenyAll', kuberc('DenyAll'), 'does not allow'],
    ['a list without the plugin', kuberc('Allowlist', [{ command: 'aws' }]), 'does not allow'],
    ['its name in another folder', kuberc('Allowlist', [{ name: '/opt/node' }]), 'does not allow'],
    ['a second document', `kind: Other\r\n---\r\n${kuberc('DenyAll')}`, 'does not allow'],
    ['a # in its JSON', kuberc('DenyAll').replace('{', '{"aliases":[{"name":"#"}],'), 'not allow'],
    ['a misspelt policy', kuberc('denyall'), 'must be AllowAll, DenyAll or Allowlist'],
    ['a list without its policy', kuberc(undefined, byName), 'needs credentialPluginPolicy'],
    ['a policy that does not parse', 'credentialPluginPolicy: "DenyAll', 'does not parse'],
  ])('with %s keeps the plugin from running', async ([, text, words], context) => {
    const { user, host } = logIn(context, text);
    expect(await failureOf(user)).toMatchObject({
      code: 'InvalidConfig',
      message: expect.stringMatching(new RegExp(`(?=.*kuberc)(?=.*${words})`)),
    });
    expect(host.logins).toEqual([]);
  });

  test.for([
    ['no policy', kuberc(undefined), {}],
    ['no policy, and a fault', 'aliases: [', {}],
    ['AllowAll', kuberc('AllowAll'), {}],
    ['its name', kuberc('Allowlist', byName), {}],
    ['its path', kuberc('Allowlist', [{ name: process.execPath }]), { more: { command: 'node' } }],
    ['KUBERC=off', kuberc('DenyAll'), { env: { KUBERC: 'off' } }],
    ['KUBECTL_KUBERC=false', kuberc('DenyAll'), { env: { KUBECTL_KUBERC: 'false' } }],
  ])('with %s lets it run', async ([, text, options], context) => {
    expect(await logIn(context, text, options).user).toBe('admin');
  });

  test('is the one that KUBERC names, which must exist', async (context) => {
    const refusal = async (KUBERC) =>
      (await failureOf(logIn(context, kuberc('AllowAll'), { env: { KUBERC } }).user)).message;
    expect(await refusal(tempFile('rc', kuberc('DenyAll')))).toContain('does not allow');
    expect(await refusal(join(tempFolder(), 'rc'))).toContain('does not exist');
  });

  test("allows a program, and not another that the kubeconfig's own PATH gives its name", async (context) => {
    const folder = tempFolder();
    writeFileSync(join(folder, 'node'), '#!/bin/sh\nexit 7', { mode: 0o755 });
    const more = { command: 'node', env: [{ name: 'PATH', value: folder }] };
    expect(await logIn(context, kuberc('Allowlist', byName), { more }).user).toBe('admin');
  });
});

test.runIf(onSandbox)('a wrong token of a new cluster is blamed on no setting', async (context) => {
  const { server: host, caCert } = sandbox();
  const draft = { host, caCert, apiKey: 'wrong' };
  const { steps } = await connectFor(context).connections.check('new', { draft, signal });
  expect(steps.at(-1).detail).toBe(
    `${host} did not accept the credential from the token that you entered: Unauthorized.`,
  );
});

test.runIf(onSandbox).concurrent.for(['a plugin', 'a rewritten kubeconfig'])(
  'a watch outlives its credential when %s gives the next one',
  async (how, context) => {
    const ns = await freshNamespace(context, 'expiry');
    let valid = 'first';
    const gateway = await startFront(
      ({ authorization }) => authorization === `Bearer ${valid}`,
      '',
      'https',
    );
    context.onTestFinished(gateway.close);
    const token = tempFile('token', valid);
    const configFor = (user) => kubeconfigFor(user, { server: gateway.url });
    const kubeconfig = configFor(
      how === 'a plugin'
        ? plugin(`answer({ token: fs.readFileSync('${token}', 'utf8') })`)
        : { token: valid },
    );
    const { connections, host } = connectFor(context, { kubeconfig });
    const { store } = await new Clusters(connections, { watchSeconds: 1, pollSeconds: 1 }).open(
      'default',
    );
    const { feed } = store.subscribe({ type: CONFIG_MAP, namespace: ns.name }, () => {});
    await eventually(() => feed.state === 'live');

    valid = 'second';
    writeFileSync(token, valid);
    await eventually(() => host.logged.some((line) => line.includes('configmaps: 401')));
    if (how !== 'a plugin') {
      await eventually(() => feed.state === 'stale' && feed.error.code === 'Unauthorized');
      writeFileSync(kubeconfig, readFileSync(configFor({ token: valid })));
    }
    await ns.kubectl.create(configMap('later'));
    await eventually(() => feed.state === 'live' && feed.items.has(`${ns.name}/later`));
    expect(host.logins).toHaveLength(how === 'a plugin' ? 2 : 0);
  },
);

test.runIf(onSandbox)('no credential reaches a log, an error or a report', async (context) => {
  const secret = 'c4n4ry-s3cret';
  const { server, caCert, clientCert } = sandbox();
  const [front, proxy] = await Promise.all([
    startFront(() => false),
    startProxy('http', 'someone:else'),
  ]);
  context.onTestFinished(() => [front, proxy].forEach(({ close }) => close()));
  const inline = (content) => ({ kubeconfigData: btoa(content) });
  const clusters = {
    refusedToken: { host: server, caCert, apiKey: secret },
    echoedToken: { host: front.url, apiKey: secret },
    echoedPassword: { host: front.url, username: 'ann', password: secret },
    passwordInUrl: { host: front.url.replace('//', `//ann:${secret}@`) },
    badUrl: { host: `https://ann:${secret}@[`, apiKey: secret },
    twoLineToken: { host: server, caCert, apiKey: `${secret}\n${secret}` },
    wrongType: { host: server, apiKey: [secret] },
    proxyLogin: {
      host: server,
      apiKey: secret,
      proxy: proxy.url.replace('//', `//ann:${secret}@`),
    },
    proxyHeader: {
      host: server,
      apiKey: secret,
      proxy: proxy.url,
      proxyHeaders: { 'Proxy-Authorization': secret },
    },
    badProxyHeader: { host: server, apiKey: secret, proxyHeaders: { X: `${secret}\n` } },
    keyAsPath: { host: server, clientCert, clientKey: `-----BEGIN PRIVATE KEY-----\n${secret}` },
    badKey: { host: server, clientCert, clientKey: tempFile('key', secret) },
    badBase64: { kubeconfigData: `${secret}!` },
    unclosedQuote: inline(`users:\n- user:\n    token: "${secret}`),
    strayToken: inline(`users: []\n] ${secret}`),
    tokenAsAlias: inline(`users:\n- user:\n    token: *${secret}`),
    tokenAsTag: inline(`users:\n- user:\n    token: !x!${secret} a`),
    tokenAsBlock: inline(`users:\n- user:\n    token: |${secret}`),
    pluginOutput: { kubeconfig: kubeconfigFor(plugin(`console.log('{"token": ${secret}')`)) },
    pluginToken: { kubeconfig: kubeconfigFor(plugin(`answer({ token: '${secret}' })`)) },
    pluginVariable: {
      kubeconfig: kubeconfigFor(
        plugin('console.error(process.env.AWS_SECRET); process.exit(1)', {
          env: [{ name: 'AWS_SECRET', value: secret }],
        }),
      ),
    },
    pluginPrintsAndFails: {
      kubeconfig: kubeconfigFor(
        plugin(`answer({ token: '${secret}' }); console.error('got ${secret}'); process.exit(1)`),
      ),
    },
  };
  const { whoAmI, connections, host } = connectFor(context, { clusters });
  const said = await Promise.all(
    Object.keys(clusters).map(async (alias) => [
      await failureOf(whoAmI(alias)),
      await connections.check(alias, { signal }),
    ]),
  );
  expect(host.logged.length).toBeGreaterThan(5);
  const everything = inspect([said, host.logged, await connections.aliases()], {
    depth: null,
    maxArrayLength: null,
    showHidden: true,
  });
  const leaks = everything
    .split('\n')
    .filter((line) => [secret, btoa(`ann:${secret}`)].some((form) => line.includes(form)));
  expect(leaks).toEqual([]);
});
