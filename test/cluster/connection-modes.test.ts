import { execFile } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, test } from 'vitest';
import {
  eventually,
  issueCertificate,
  kubeconfigText,
  kubectl,
  limitedUser,
  onSandbox,
  sandbox,
  tempFile,
  tempFolder,
  useNamespace,
} from '../support';
import { connectFor, kubeconfigFor } from '../support/identity';
import { failureOf, signal } from '../support/ops';
import { startFront, startProxy } from '../support/proxies';

describe.runIf(onSandbox).concurrent('connection modes', () => {
  const ns = useNamespace('modes');
  let box, alice, bob, carol, byToken;
  const read = (path) => readFileSync(path, 'utf8');

  beforeAll(async () => {
    box = sandbox();
    byToken = { host: box.server, caCert: box.caCert, apiKey: box.token };
    const rules = [{ resources: ['pods'], verbs: ['get'] }];
    [alice, bob, carol] = await Promise.all([
      limitedUser(ns.name, rules),
      limitedUser(ns.name, rules),
      issueCertificate(join(tempFolder(), 'carol'), {
        subject: '/O=testers/CN=carol',
        issuer: box,
      }),
    ]);
  });

  test('several identities at once, each by another mode', async (context) => {
    const { apiKey, ...server } = byToken;
    const { whoAmI } = connectFor(context, {
      kubeconfig: alice.kubeconfig,
      clusters: {
        inline: { kubeconfigData: btoa(read(bob.kubeconfig)) },
        token: { ...server, apiKey },
        certificate: { ...server, clientCert: carol.cert, clientKey: carol.key },
        bundle: { ...server, clientCert: tempFile('both.pem', read(carol.cert) + read(carol.key)) },
        tokenFirst: { ...server, apiKey: bob.token, clientCert: carol.cert, clientKey: carol.key },
      },
    });
    const users = await Promise.all(
      ['default', 'inline', 'token', 'certificate', 'bundle', 'tokenFirst'].map((alias) =>
        whoAmI(alias),
      ),
    );
    expect(users.map(({ username }) => username)).toEqual([
      alice.username,
      bob.username,
      'admin',
      'carol',
      'carol',
      bob.username,
    ]);
  });

  test('K8S_AUTH_* alone, and a call above it', async (context) => {
    const env = {
      K8S_AUTH_HOST: box.server,
      K8S_AUTH_SSL_CA_CERT: box.caCert,
      K8S_AUTH_CERT_FILE: carol.cert,
      K8S_AUTH_KEY_FILE: carol.key,
    };
    const { whoAmI } = connectFor(context, { apiKey: bob.token }, { env });
    expect((await whoAmI()).username).toBe('carol');
    expect((await whoAmI('default', { apiKey: alice.token })).username).toBe(alice.username);
  });

  test('a call that gives a host inherits no credential', async (context) => {
    for (const settings of [byToken, { kubeconfig: alice.kubeconfig }]) {
      const error = await failureOf(
        connectFor(context, settings).whoAmI('default', { host: box.server }),
      );
      expect(error.message).toContain('"system:anonymous"');
    }
  });

  test('a named cluster with a host borrows a credential only from a context that it names', async (context) => {
    const bare = { host: box.server, caCert: box.caCert };
    const clusters = { bare, named: { ...bare, context: 'limited' } };
    const { whoAmI } = connectFor(
      context,
      { kubeconfig: alice.kubeconfig, clusters },
      { env: { KUBECONFIG: bob.kubeconfig } },
    );
    expect((await failureOf(whoAmI('bare'))).message).toContain('"system:anonymous"');
    expect((await whoAmI('named')).username).toBe(alice.username);
  });

  test("a field's credential replaces the whole of the kubeconfig's", async (context) => {
    const { whoAmI } = connectFor(context, { kubeconfig: box.kubeconfig, apiKey: alice.token });
    expect((await whoAmI()).username).toBe(alice.username);
  });

  test('basic auth and a token prefix, through a gateway with a path', async (context) => {
    const admitted = [`Basic ${Buffer.from('ann:pä:ss').toString('base64')}`, 'Token abcdef'];
    const front = await startFront(
      ({ authorization }) => admitted.includes(authorization),
      '/k8s/c:1',
    );
    context.onTestFinished(front.close);
    const { whoAmI } = connectFor(context, {
      host: `${front.url}/k8s/c:1/`,
      username: 'ann',
      password: 'pä:ss',
    });
    expect((await whoAmI()).username).toBe('admin');
    expect((await whoAmI('default', { apiKey: 'abcdef', apiKeyPrefix: 'Token' })).username).toBe(
      'admin',
    );
    expect(
      await failureOf(whoAmI('default', { username: 'ann', password: 'wrong' })),
    ).toMatchObject({ code: 'Unauthorized', cluster: 'default' });
  });

  test("a server with no scheme is plain HTTP, and as in kubectl gets none of the kubeconfig's credentials", async (context) => {
    const front = await startFront(({ authorization }) => authorization === undefined);
    context.onTestFinished(front.close);
    const kubeconfig = kubeconfigFor(
      { token: alice.token },
      { server: front.url.replace('http://', '') },
    );
    const judged = await kubectl.json('auth', 'whoami', `--kubeconfig=${kubeconfig}`);
    expect(await connectFor(context, { kubeconfig }).whoAmI()).toEqual(judged.status.userInfo);
  });

  test("a pod's ServiceAccount: detected, forced on and off, and read again as it rotates", async (context) => {
    const folder = tempFolder({
      token: 'expired',
      'ca.crt': read(box.caCert),
      namespace: 'shop\n',
    });
    const { hostname, port } = new URL(box.server);
    const pod = {
      serviceAccountFolder: folder,
      env: { KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port },
    };
    const { whoAmI, connections } = connectFor(context, {}, pod);
    expect((await connections.open('default')).namespace).toBe('shop');
    writeFileSync(join(folder, 'token'), `${alice.token}\n`);
    expect((await whoAmI()).username).toBe(alice.username);

    const withFile = connectFor(context, { kubeconfig: bob.kubeconfig }, pod);
    expect((await withFile.whoAmI()).username).toBe(bob.username);
    expect((await withFile.whoAmI('default', { inCluster: true })).username).toBe(alice.username);
    expect((await failureOf(whoAmI('default', { inCluster: false }))).code).toBe('InvalidConfig');
  });

  test('kubeconfigs give the identity that they give kubectl', async (context) => {
    const cluster = { server: box.server, 'certificate-authority': 'pki/ca.crt' };
    const folder = tempFolder({
      'pki/ca.crt': read(box.caCert),
      'pki/token': `${alice.token}\n`,
      relative: kubeconfigText('arn:aws:eks/x y#1', cluster, {
        tokenFile: 'pki/token',
        token: bob.token,
      }),
    });
    const as = {
      as: 'zoë',
      'as-uid': '42',
      'as-groups': ['a', 'b, c'],
      'as-user-extra': { 'acme.io/team': ['red', 'blue'] },
    };
    const kubeconfigs = [
      join(folder, 'relative'),
      kubeconfigFor({ token: box.token, ...as }),
      kubeconfigFor({
        'client-certificate-data': btoa(read(carol.cert)),
        'client-key-data': btoa(read(carol.key)),
      }),
      kubeconfigFor(
        { token: bob.token },
        { 'certificate-authority': undefined, 'insecure-skip-tls-verify': true },
      ),
      kubeconfigFor({ token: bob.token }, { 'tls-server-name': 'sandbox.test' }),
    ];
    for (const kubeconfig of kubeconfigs) {
      const judged = await kubectl.json('auth', 'whoami', `--kubeconfig=${kubeconfig}`);
      expect(await connectFor(context, { kubeconfig }).whoAmI()).toEqual(judged.status.userInfo);
    }
  });

  test('in a path list the first file wins, and a change needs no reload', async (context) => {
    const first = join(tempFolder(), 'not-yet');
    const { whoAmI, connections } = connectFor(
      context,
      {},
      { env: { KUBECONFIG: [first, bob.kubeconfig].join(delimiter) } },
    );
    expect((await whoAmI()).username).toBe(bob.username);
    const { closed } = await connections.open('default');
    writeFileSync(first, read(alice.kubeconfig));
    await eventually(() => closed.aborted);
    expect((await whoAmI()).username).toBe(alice.username);
  });

  test.for(['token', 'opaque token', 'OIDC token', 'certificate'])(
    'a rotated %s is used at once and ends nothing, but another user closes the connection',
    async (mode, context) => {
      const newToken = async () => (await ns.kubectl('create', 'token', alice.name)).trim();
      const oidc = (token) => ({
        'auth-provider': { name: 'oidc', config: { 'id-token': token } },
      });
      const certificate = async (subject, issuer) => {
        const { cert, key } = await issueCertificate(join(tempFolder(), 'user'), {
          subject,
          issuer,
        });
        return { 'client-certificate-data': btoa(read(cert)), 'client-key-data': btoa(read(key)) };
      };
      // The first of each is refused, so only the second can get an answer.
      const [refused, rotated, other] = await {
        token: async () => [
          { token: `${alice.token}x` },
          { token: await newToken() },
          { token: bob.token },
        ],
        'opaque token': () => [{ token: 'revoked' }, { token: box.token }, { token: bob.token }],
        'OIDC token': async () => [`${alice.token}x`, await newToken(), bob.token].map(oidc),
        certificate: () =>
          Promise.all([
            certificate('/CN=dan', undefined),
            certificate('/CN=dan', box),
            certificate('/CN=eve', box),
          ]),
      }[mode]();
      const kubeconfig = kubeconfigFor(refused);
      const { whoAmI, connections } = connectFor(context, { kubeconfig });
      const connection = await connections.open('default');
      await failureOf(whoAmI());

      writeFileSync(kubeconfig, read(kubeconfigFor(rotated)));
      const { username } = await whoAmI();
      expect(username).toBe(
        { 'opaque token': 'admin', certificate: 'dan' }[mode] ?? alice.username,
      );
      expect([connection.closed.aborted, connection.revision]).toEqual([false, 1]);

      writeFileSync(kubeconfig, read(kubeconfigFor(other)));
      expect((await whoAmI()).username).not.toBe(username);
      expect(connection.closed.aborted).toBe(true);
    },
  );

  test('an expired client certificate is named, with its date', async (context) => {
    const [request, cert] = ['request', 'cert'].map((name) => join(tempFolder(), name));
    const openssl = (...args) => promisify(execFile)('openssl', args);
    await openssl('req', '-new', '-key', carol.key, '-subj', '/CN=carol', '-out', request);
    const issuer = ['-CA', box.caCert, '-CAkey', box.caKey, '-set_serial', '1'];
    await openssl('x509', '-req', '-in', request, ...issuer, '-days', '0', '-out', cert);
    const expiry = new Date(new X509Certificate(read(cert)).validTo);
    await eventually(() => Date.now() > expiry.getTime() + 1000);

    const settings = {
      host: box.server,
      caCert: box.caCert,
      clientCert: cert,
      clientKey: carol.key,
    };
    const { whoAmI, connections } = connectFor(context, settings);
    const { code, message } = await failureOf(whoAmI());
    expect(code).toBe('Unauthorized');
    expect(message).toContain('kubeops.clientCert');
    expect(message).toContain(`certificate expired on ${expiry.toISOString().slice(0, 10)}`);
    const { steps } = await connections.check('default', { signal });
    expect(steps.at(-1)).toMatchObject({ step: 'Identity', ok: false, detail: message });
  });

  test('impersonation by fields', async (context) => {
    const env = { K8S_AUTH_IMPERSONATE_USER: 'dave', K8S_AUTH_IMPERSONATE_GROUPS: 'ops, dev' };
    expect(await connectFor(context, byToken, { env }).whoAmI()).toEqual({
      username: 'dave',
      groups: ['ops', 'dev', 'system:authenticated'],
    });
  });

  test("the server's certificate is verified, unless that is turned off", async (context) => {
    const { whoAmI } = connectFor(context, { ...byToken, caCert: undefined });
    expect(await failureOf(whoAmI())).toMatchObject({
      code: 'Unreachable',
      message: expect.stringContaining('not signed by a trusted authority'),
    });
    expect((await whoAmI('default', { verifySsl: false })).username).toBe('admin');
    const misnamed = kubeconfigFor({ token: box.token }, { 'tls-server-name': 'other.test' });
    expect(
      (await failureOf(connectFor(context, { kubeconfig: misnamed }).whoAmI())).message,
    ).toContain('other.test');
  });

  test.for(['http', 'https', 'socks5'])(
    'a %s proxy with a login carries a client certificate, on one connection',
    async (scheme, context) => {
      const proxy = await startProxy(scheme, 'me:p@ss');
      context.onTestFinished(proxy.close);
      const user = { 'client-certificate': carol.cert, 'client-key': carol.key };
      const kubeconfig = kubeconfigFor(user, {
        server: 'https://sandbox.test:6443',
        'proxy-url': proxy.url.replace('//', '//me:p%40ss@'),
      });
      const { whoAmI } = connectFor(context, { kubeconfig });
      for (let i = 0; i < 5; i++) expect((await whoAmI()).username).toBe('carol');
      expect(proxy.tunnels.map(({ target }) => target)).toEqual(['sandbox.test:6443']);

      const error = await failureOf(
        whoAmI('default', { proxy: proxy.url.replace('//', '//me:hunter2@') }),
      );
      expect(error).toMatchObject({
        code: 'Unreachable',
        message: expect.stringContaining(proxy.url),
      });
      expect(error.message).not.toContain('hunter2');
    },
  );

  test('proxy headers go to the proxy, and noProxy goes round it', async (context) => {
    const proxy = await startProxy('http', 'me:secret');
    context.onTestFinished(proxy.close);
    const env = {
      HTTPS_PROXY: proxy.url,
      K8S_AUTH_PROXY_HEADERS_PROXY_BASIC_AUTH: 'me:secret',
      K8S_AUTH_PROXY_HEADERS_USER_AGENT: 'ansible',
    };
    const { whoAmI } = connectFor(context, { clusters: { named: byToken } }, { env });
    await whoAmI('named', { noProxy: '127.0.0.0/8' });
    expect(proxy.tunnels).toEqual([]);
    await whoAmI('named');
    expect(proxy.tunnels).toMatchObject([
      { target: new URL(box.server).host, headers: { 'user-agent': 'ansible' } },
    ]);
  });

  test('Check Connection reports every step, and stops at the first failure', async (context) => {
    const { connections } = connectFor(
      context,
      { kubeconfig: box.kubeconfig },
      { env: { K8S_AUTH_API_KEY: alice.token } },
    );
    const check = (overlay) => connections.check('default', { overlay, signal });
    const report = await check(undefined);
    expect(report.ok).toBe(true);
    expect(Object.fromEntries(report.steps.map(({ step, detail }) => [step, detail]))).toEqual({
      Settings: 'valid; protection is none',
      'Name lookup': expect.stringContaining('not needed'),
      TCP: expect.stringContaining(new URL(box.server).port),
      TLS: expect.stringMatching(/is verified and expires on \d{4}-/),
      Identity: expect.stringContaining(`you are ${alice.username}`),
      Version: `Kubernetes ${(await kubectl.json('version')).serverVersion.gitVersion}`,
    });
    expect(report.fields).toContainEqual({
      field: 'credential',
      value: 'token (hidden)',
      source: 'K8S_AUTH_API_KEY',
    });
    expect(report.fields).toContainEqual({
      field: 'kubeconfig',
      value: box.kubeconfig,
      source: 'kubeops.kubeconfig in user settings',
    });

    const gone = await startProxy('http');
    gone.close();
    const failures = [
      ['Settings', { context: 'nope' }],
      ['Settings', { clientCert: carol.cert, clientKey: box.clientKey }],
      ['TCP', { host: gone.url }],
      ['TLS', { caCert: carol.cert }],
      ['Identity', { apiKey: 'wrong' }],
      ['Identity', { host: box.server }],
    ];
    for (const [step, overlay] of failures) {
      const { ok, steps } = await check(overlay);
      expect([ok, steps.at(-1)]).toMatchObject([
        false,
        { step, ok: false, hint: expect.any(String) },
      ]);
    }
  });
});
