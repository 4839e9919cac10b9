import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import https from 'node:https';
import { delimiter, dirname, join } from 'node:path';
import { text as textOf } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { eventually, kubectl, onSandbox, sandbox, tempFile, tempFolder } from '../support';
import { bundledCore } from '../support/capped';
import { connectFor } from '../support/identity';
import { failureOf } from '../support/ops';
import { listen, serverIdentity, startFront } from '../support/proxies';

const jwt = (claims) => `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.c2ln`;
const EXPIRED = jwt({ sub: 'ann', exp: 1 });
const idToken = (n) => jwt({ sub: 'ann', exp: 4e9, n });
const read = (file) => fs.readFileSync(file, 'utf8');

/** A provider that takes each refresh token once, as Dex does, and a server that takes its id-tokens. */
async function startProvider(context) {
  const provider = { grants: [], revoked: new Set(), beforeAnswer: async () => {} };
  const { grants, revoked } = provider;
  const issuer = await listen(
    https.createServer(serverIdentity(), async (request, response) => {
      response.setHeader('Content-Type', 'application/json');
      if (request.method === 'GET')
        return response.end(JSON.stringify({ token_endpoint: `${issuer.url}/token` }));
      const form = Object.fromEntries(new URLSearchParams(await textOf(request)));
      if (form.refresh_token !== `refresh-${grants.length}`)
        return response.writeHead(400).end(`{"error":"invalid_grant ${form.refresh_token}"}`);
      const n = grants.push({ ...form, authorization: request.headers.authorization });
      await provider.beforeAnswer();
      const tokens = { id_token: idToken(n), refresh_token: `refresh-${n}`, access_token: 'a' };
      response.end(JSON.stringify(tokens));
    }),
    'https',
  );
  const isValid = ({ authorization }) =>
    grants.some((_, at) => authorization === `Bearer ${idToken(at + 1)}` && !revoked.has(at + 1));
  const server = await startFront(isValid, '', 'https');
  context.onTestFinished(() => [issuer, server].forEach(({ close }) => close()));
  const { caCert } = sandbox();
  const head = `apiVersion: v1
kind: Config
current-context: test
contexts: [{name: test, context: {cluster: test, user: ann}}]
clusters: [{name: test, cluster: {server: "${server.url}", certificate-authority: ${caCert}}}]
`;
  const fixed = `idp-issuer-url: "${issuer.url}", idp-certificate-authority: ${caCert}, client-id: kube, client-secret: hush`;
  const users = (tokens = `id-token: ${EXPIRED}\nrefresh-token: refresh-0   # once`) => `users:
  # Zoë's note
  - name: other
    user: {token: refresh-0}
  - name: ann
    user:
      auth-provider:
        name: oidc
        config:
${[...fixed.split(', '), ...tokens.split('\n')].map((line) => `          ${line}\n`).join('')}`;
  const text = head + users();
  return Object.assign(provider, { head, fixed, users, text, file: tempFile('config', text) });
}

const renewed = (text, n = 1) =>
  text.replace(EXPIRED, idToken(n)).replace(/(?<=refresh-token\W+)refresh-0/, `refresh-${n}`);
const userIn = async (context, kubeconfig) =>
  (await connectFor(context, { kubeconfig }).whoAmI()).username;
const kubectlReaches = async (file) =>
  expect(await kubectl(`--kubeconfig=${file}`, 'get', '--raw=/api')).toContain('APIVersions');

describe.runIf(onSandbox).concurrent('the oidc provider', () => {
  test('leaves kubectl a refresh token that works, and takes the one that kubectl leaves', async (context) => {
    const { file, grants, revoked } = await startProvider(context);
    const { whoAmI } = connectFor(context, { kubeconfig: file });
    await whoAmI();
    expect(grants).toEqual([
      {
        grant_type: 'refresh_token',
        client_id: 'kube',
        refresh_token: 'refresh-0',
        authorization: `Basic ${btoa('kube:hush')}`,
      },
    ]);
    await kubectlReaches(file);
    expect(await userIn(context, file)).toBe('admin');
    expect(grants).toHaveLength(1);

    fs.writeFileSync(file, read(file).replace(idToken(1), EXPIRED));
    await kubectlReaches(file);
    expect(grants).toHaveLength(2);
    revoked.add(1).add(2);
    expect((await whoAmI()).username).toBe('admin');
    expect(grants).toHaveLength(3);
    await kubectlReaches(file);
  });

  const flow = ({ head, fixed }, tokens) =>
    `${head}users: [{name: ann, user: {auth-provider: {name: oidc, config: {${fixed}, ${tokens}}}}}]`;
  const LAYOUTS = {
    comments: ({ text }) => text,
    'CRLF and a byte order mark': ({ text }) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
    quotes: ({ head, users }) => head + users(`id-token: '${EXPIRED}'\nrefresh-token: "refresh-0"`),
    'a folded value': ({ head, users }) =>
      head + users(`id-token: >-\n  ${EXPIRED}\nrefresh-token: refresh-0`),
    'one line': (provider) => flow(provider, `"refresh-token":"refresh-0", id-token: ${EXPIRED}`),
    'anchors and a merge': ({ head, users }) =>
      `${head}x: &tokens {id-token: ${EXPIRED}, refresh-token: refresh-0}\n${users('<<: *tokens')}`,
  };

  test.for(Object.keys(LAYOUTS))(
    'changes only the tokens in a file with %s',
    async (name, context) => {
      const provider = await startProvider(context);
      const text = LAYOUTS[name](provider);
      const file = tempFile('config', text);
      await userIn(context, file);
      expect(read(file)).toBe(renewed(text));
      expect(fs.readdirSync(dirname(file))).toEqual(['config']);
      await kubectlReaches(file);
    },
  );

  test.for(['little', 'big'])('keeps UTF-16, %s-endian', async (order, context) => {
    const { text, file } = await startProvider(context);
    const encoded = (text) => {
      const bytes = Buffer.from(`\ufeff${text}`, 'utf16le');
      return order === 'big' ? bytes.swap16() : bytes;
    };
    fs.writeFileSync(file, encoded(text));
    await userIn(context, file);
    expect(fs.readFileSync(file)).toEqual(encoded(renewed(text)));
    await kubectlReaches(file);
  });

  test.for(['', 'id-token:\n', 'id-token: # none\n', 'id-token: ""\n', 'flow'])(
    'adds an id-token where there is none, and stays connected: %j',
    async (before, context) => {
      const provider = await startProvider(context);
      const { head, users, file } = provider;
      const token = 'refresh-token: refresh-0';
      fs.writeFileSync(
        file,
        before === 'flow' ? flow(provider, token) : head + users(before + token),
      );
      const { connections, whoAmI } = connectFor(context, { kubeconfig: file });
      const connection = await connections.open('default');
      await whoAmI();
      expect(await connections.open('default')).toBe(connection);
      await kubectlReaches(file);
      expect(provider.grants).toHaveLength(1);
    },
  );

  test.for(['symlinkSync', 'linkSync'])(
    'keeps the mode, and a link by %s',
    async (link, context) => {
      const { text, file } = await startProvider(context);
      const other = join(tempFolder(), 'config');
      fs.chmodSync(file, 0o660);
      fs[link](file, other);
      await userIn(context, other);
      expect(read(file)).toBe(renewed(text));
      expect(fs.statSync(other)).toMatchObject({ ino: fs.statSync(file).ino, mode: 0o100660 });
    },
  );

  test('writes to the first of several files that has the user', async (context) => {
    const { head, users } = await startProvider(context);
    const texts = [head, users(), users()];
    const files = texts.map((text) => tempFile('config', text));
    const env = { KUBECONFIG: files.join(delimiter) };
    await connectFor(context, {}, { env }).whoAmI();
    expect(files.map(read)).toEqual([head, renewed(users()), users()]);
  });

  test('renews once for several windows at a time', async (context) => {
    const { file, text, grants } = await startProvider(context);
    const users = await Promise.all([1, 2, 3, 4].map(() => userIn(context, file)));
    expect([new Set(users), grants.length]).toEqual([new Set(['admin']), 1]);
    expect(read(file)).toBe(renewed(text));
  });

  test('keeps what kubectl writes during a renewal, and does not lock it out', async (context) => {
    const provider = await startProvider(context);
    const config = (...args) => kubectl(`--kubeconfig=${provider.file}`, 'config', ...args);
    provider.beforeAnswer = async () => void (await config('set-context', 'added'));
    await userIn(context, provider.file);
    expect(await config('get-contexts', '-o=name')).toBe('added\ntest\n');
    expect(read(provider.file)).toContain('refresh-token: refresh-1');
  });

  test('does not overwrite a login that was made during a renewal', async (context) => {
    const provider = await startProvider(context);
    const theirs = provider.head + provider.users(`id-token: ${EXPIRED}\nrefresh-token: theirs`);
    provider.beforeAnswer = async () => fs.writeFileSync(provider.file, theirs);
    await userIn(context, provider.file);
    expect(read(provider.file)).toBe(theirs);
  });

  test('stores the tokens although the request that needed them is cancelled', async (context) => {
    const provider = await startProvider(context);
    const { whoAmI } = connectFor(context, { kubeconfig: provider.file });
    const waiter = new AbortController();
    provider.beforeAnswer = async () => waiter.abort();
    await failureOf(whoAmI('default', undefined, waiter.signal));
    await eventually(() => read(provider.file) === renewed(provider.text), 20);
  });

  test('loses no token when the editor is killed before it has written the file', async (context) => {
    const { file, text, grants } = await startProvider(context);
    // It is killed at the last moment: with both locks, as it is about to replace the file.
    const script = `const fs = require('fs');
      const { renameSync } = fs;
      fs.renameSync = (from, to) => to === ${JSON.stringify(file)} ? process.kill(process.pid, 'SIGKILL') : renameSync(from, to);
      const { Connections } = require(${JSON.stringify(await bundledCore())});
      const user = { kubeconfig: ${JSON.stringify(file)} };
      const none = () => ({});
      new Connections({ env: {}, home: '', settings: () => ({ user }), workspaceFolder() {}, editorProxy: none, log: none, onDidChange: none })
        .open('default').then(({ transport }) => transport.request({ path: '/api', signal: AbortSignal.timeout(20000) })).then(() => process.exit());`;
    const editor = spawn(process.execPath, ['--eval', script], { stdio: 'inherit' });
    expect(await once(editor, 'exit')).toEqual([null, 'SIGKILL']);
    expect([read(file), grants.length]).toEqual([text, 1]);

    expect(await userIn(context, file)).toBe('admin');
    expect([read(file), grants.length]).toEqual([renewed(text), 1]);
    expect(fs.readdirSync(dirname(file))).toEqual(['config']);
    await kubectlReaches(file);
  });

  test('writes past a lock that a dead kubectl has left, and leaves that', async (context) => {
    const { file, text } = await startProvider(context);
    fs.writeFileSync(`${file}.lock`, '');
    await userIn(context, file);
    expect([read(file), read(`${file}.lock`)]).toEqual([renewed(text), '']);
  });

  test.for(['inline', 'read-only'])(
    'renews again and again for a kubeconfig that is %s',
    async (how, context) => {
      const { file, text, grants, revoked } = await startProvider(context);
      fs.chmodSync(file, 0o400);
      const inline = { kubeconfigData: Buffer.from(text).toString('base64') };
      const { whoAmI, host } = connectFor(
        context,
        how === 'inline' ? inline : { kubeconfig: file },
      );
      await whoAmI();
      revoked.add(1);
      await whoAmI();
      expect([read(file), grants.length]).toEqual([text, 2]);
      const warning = expect.stringContaining(`could not be written to ${file}`);
      expect(host.warnings).toEqual(how === 'inline' ? [] : [warning]);
    },
  );

  test('does not renew without end for a server that refuses every token', async (context) => {
    const { file, grants, revoked } = await startProvider(context);
    for (let n = 1; n < 20; n++) revoked.add(n);
    const { whoAmI } = connectFor(context, { kubeconfig: file });
    for (let tries = 0; tries < 5; tries++) await failureOf(whoAmI());
    // The rewritten kubeconfig may be read before the first refusal, which then causes no renewal.
    expect(grants.length).toBeOneOf([1, 2]);
  });

  test('says why the provider refused, without the token', async (context) => {
    const { head, users } = await startProvider(context);
    const file = tempFile('config', head + users('refresh-token: stale-token'));
    expect(await failureOf(userIn(context, file))).toMatchObject({
      code: 'Unauthorized',
      message: expect.stringContaining('invalid_grant ***'),
    });
  });
});
