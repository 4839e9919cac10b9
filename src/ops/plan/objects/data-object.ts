import { createPrivateKey, X509Certificate } from 'node:crypto';
import { OpsError, TLS_SECRET, type KubeObject, type Ref } from '../../model';
import { withEntries, type Entries } from './data';
import { goJson } from './hash';

interface DataObjectOptions {
  readonly entries: Entries;
  /** A Secret's. */
  readonly type?: string;
  readonly metadata?: object;
}

/** A Secret or ConfigMap. */
export function dataObject(
  { apiVersion, kind, name, namespace }: Ref,
  { entries, type, metadata }: DataObjectOptions,
): KubeObject {
  if (type === TLS_SECRET) checkKeyPair(entries);
  return withEntries(
    { apiVersion, kind, metadata: { ...metadata, name, namespace }, type },
    entries,
  );
}

export interface RegistryLogin {
  readonly server: string;
  readonly username: string;
  readonly password: string;
  readonly email?: string;
}

/** The data of a Secret that pulls images, byte for byte as kubectl writes it. */
export function registryData({
  server,
  username,
  password,
  email,
}: RegistryLogin): Record<string, string> {
  const auth = Buffer.from(`${username}:${password}`).toString('base64');
  return {
    '.dockerconfigjson': goJson({ auths: { [server]: { username, password, email, auth } } }),
  };
}

/** The server takes any bytes, so a wrong pair would show only when an ingress fails to serve it. */
function checkKeyPair(entries: Entries): void {
  const parse = <T>(key: string, what: string, read: (pem: Buffer) => T): T => {
    const pem = entries.get(key);
    if (!pem) throw new OpsError('InvalidArgument', `A TLS Secret needs the key "${key}".`);
    try {
      if (pem.includes('-----BEGIN ')) return read(pem);
    } catch {
      // OpenSSL's own words, such as "DECODER routines::unsupported", help nobody.
    }
    throw new OpsError('InvalidArgument', `${key} is not ${what} in PEM form.`);
  };
  const certificate = parse('tls.crt', 'a certificate', (pem) => new X509Certificate(pem));
  const key = parse('tls.key', 'an unencrypted private key', (pem) =>
    createPrivateKey({ key: pem, passphrase: '' }),
  );
  if (certificate.checkPrivateKey(key)) return;
  throw new OpsError('InvalidArgument', 'The private key does not match the certificate.', {
    hint: "In a chain, the server's own certificate must come first.",
  });
}
