import { X509Certificate } from 'node:crypto';
import type { Secret } from './api-types';

/** What is public about a certificate. Times are in ISO 8601. */
export interface Certificate {
  readonly subject: string;
  /** The DNS names and addresses that it is valid for. */
  readonly names: readonly string[];
  readonly issuer: string;
  readonly notBefore: string;
  readonly notAfter: string;
}

const PEM_BLOCK = /-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g;
const NEAR_END_MS = 30 * 86_400_000;

/** One that has ended counts too. */
export function isNearItsEnd({ notAfter }: Certificate, now: number): boolean {
  return Date.parse(notAfter) - now <= NEAR_END_MS;
}

/** The chain in a Secret's `tls.crt`, its own certificate first. What cannot be parsed is left out. */
export function certificatesIn({ data }: Pick<Secret, 'data'>): Certificate[] {
  const pem = Buffer.from(data?.['tls.crt'] ?? '', 'base64').toString();
  return (pem.match(PEM_BLOCK) ?? []).flatMap((block) => readCertificate(block) ?? []);
}

function readCertificate(pem: string): Certificate | undefined {
  try {
    const { subject, subjectAltName, issuer, validFrom, validTo } = new X509Certificate(pem);
    return {
      subject: oneLine(subject),
      names:
        subjectAltName?.split(', ').map((name) => name.replace(/^(DNS|IP Address):/, '')) ?? [],
      issuer: oneLine(issuer),
      notBefore: new Date(validFrom).toISOString(),
      notAfter: new Date(validTo).toISOString(),
    };
  } catch {
    return undefined;
  }
}

/** Node gives undefined for an empty name, whatever its types say. */
function oneLine(name: string | undefined): string {
  return name?.replaceAll('\n', ', ') ?? '';
}
