import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import https from 'node:https';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { bundledCore } from '../support/capped';
import { tempFile, tempFolder } from '../support/files';
import { listen } from '../support/proxies';

const run = promisify(execFile);

/** Makes OpenSSL offer by default only the signatures that desktop VS Code's BoringSSL does. */
const LIKE_BORINGSSL = `nodejs_conf = init
[init]
ssl_conf = ssl
[ssl]
system_default = defaults
[defaults]
SignatureAlgorithms = ECDSA+SHA256:ECDSA+SHA384:RSA-PSS+SHA256:RSA-PSS+SHA384:RSA+SHA256:RSA+SHA384
`;

test.for([
  ['Ed25519', ['ed25519'], 'TLSv1.3'],
  ['P-521', ['ec', '-pkeyopt', 'ec_paramgen_curve:P-521'], 'TLSv1.3'],
  ['P-384', ['ec', '-pkeyopt', 'ec_paramgen_curve:P-384'], 'TLSv1.2'],
  ['RSA', ['rsa:2048'], 'TLSv1.2'],
] as const)('a server with a key of %s is reached', async ([, type, maxVersion], context) => {
  const [cert, key] = ['crt', 'key'].map((name) => join(tempFolder(), name));
  await run('openssl', [
    ...['req', '-x509', '-nodes', '-subj', '/CN=api', '-addext', 'subjectAltName=IP:127.0.0.1'],
    ...['-out', cert, '-keyout', key, '-newkey', ...type],
  ]);
  const identity = { cert: readFileSync(cert), key: readFileSync(key), maxVersion };
  const server = await listen(
    https.createServer(identity, (_, response) => response.end('reached')),
    'https',
  );
  context.onTestFinished(server.close);
  const profile = {
    server: { value: server.url },
    ca: { value: { file: cert } },
    impersonation: {},
  };
  const script = `const signal = AbortSignal.timeout(20000);
    require(${JSON.stringify(await bundledCore())}).transportOf(${JSON.stringify(profile)}, signal)
      .request({ path: '/', signal })
      .then(({ text }) => text, String)
      .then((said) => process.stdout.write(said, () => process.exit()));`;
  const config = `--openssl-config=${tempFile('openssl.cnf', LIKE_BORINGSSL)}`;
  expect((await run(process.execPath, [config, '--eval', script])).stdout).toBe('reached');
});
