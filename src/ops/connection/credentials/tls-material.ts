import { createPrivateKey, X509Certificate, type KeyObject } from 'node:crypto';
import tls from 'node:tls';
import { readContent } from '../content';
import { invalidConfig, type ClientCertificate, type FileOrText } from '../profile';

export interface KeyPair {
  readonly cert: string;
  readonly key: string;
}

function parseCertificate(pem: string, source: string): X509Certificate {
  try {
    return new X509Certificate(pem);
  } catch {
    throw invalidConfig(source, 'contains no PEM certificate');
  }
}

function parseKey(pem: string, source: string): KeyObject {
  if (pem.includes('ENCRYPTED'))
    throw invalidConfig(source, 'contains a key with a passphrase, which is not supported');
  try {
    return createPrivateKey(pem);
  } catch {
    throw invalidConfig(source, 'contains no PEM private key');
  }
}

export async function readAuthority(ca: FileOrText | undefined): Promise<string | undefined> {
  if (!ca) return undefined;
  const pem = await readContent(ca);
  // Go passes over a damaged block of a bundle, where Node would stop at it.
  const blocks = pem.match(/-----BEGIN [^-]*CERTIFICATE-----[^-]*-----END [^-]*-----\r?\n?/g) ?? [];
  const sound = blocks.filter(isCertificate).join('');
  if (!sound) throw invalidConfig(ca.source, 'contains no PEM certificate');
  return sound;
}

function isCertificate(pem: string): boolean {
  try {
    return new X509Certificate(pem).raw.length > 0;
  } catch {
    return false;
  }
}

export async function readKeyPair(certificate: ClientCertificate): Promise<KeyPair> {
  const [cert, key] = await Promise.all([
    readContent(certificate.cert),
    readContent(certificate.key),
  ]);
  if (
    !parseCertificate(cert, certificate.cert.source).checkPrivateKey(
      parseKey(key, certificate.key.source),
    )
  ) {
    throw invalidConfig(
      certificate.key.source,
      `does not match the certificate from ${certificate.cert.source}`,
    );
  }
  return { cert, key };
}

export function expiryOf(pem: string): Date {
  return new Date(new X509Certificate(pem).validTo);
}

/** Node's own authorities, and the operating system's where Node can read them (22.15 and later). */
export function publicAuthorities(): string[] | undefined {
  const { getCACertificates } = tls as { getCACertificates?: (store: string) => string[] };
  return getCACertificates && [...getCACertificates('default'), ...getCACertificates('system')];
}
