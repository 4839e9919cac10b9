import { createPrivateKey, X509Certificate } from 'node:crypto';
import { getObject, type Cluster } from '../../cluster';
import {
  describeRef,
  OpsError,
  TLS_SECRET,
  type KubeObject,
  type ObjectMeta,
  type Ref,
} from '../../model';
import type { Plan } from '../plan';
import { planOne } from '../single';
import { planCreate } from './create';
import { withEntries, type Entries } from './data';
import { goJson } from './hash';

export interface DataContent {
  readonly entries: Entries;
  /** A Secret's. */
  readonly type?: string;
  readonly immutable?: boolean;
  readonly metadata?: Partial<ObjectMeta>;
}

/** A Secret or ConfigMap. */
export function dataObject(
  { apiVersion, kind, name, namespace }: Ref,
  { entries, type, immutable, metadata }: DataContent,
): KubeObject {
  if (type === TLS_SECRET) checkKeyPair(entries);
  const object = { apiVersion, kind, metadata: { ...metadata, name, namespace }, type, immutable };
  return withEntries(object, entries);
}

/** `added` over `base`, where labels and annotations add to those that are there. */
export function withMetadata<T extends Partial<ObjectMeta>>(
  base: T,
  added: Partial<ObjectMeta> = {},
): T {
  const joined = (field: 'labels' | 'annotations') =>
    added[field] ? { ...base[field], ...added[field] } : base[field];
  return { ...base, ...added, labels: joined('labels'), annotations: joined('annotations') };
}

/** Gives a Secret or ConfigMap exactly these values, and keeps the rest of it. An absent one is created. */
export async function planDataReplacement(
  cluster: Cluster,
  ref: Ref,
  content: DataContent,
  signal: AbortSignal,
): Promise<Plan> {
  const before = await getObject(cluster, ref, signal);
  if (!before) return planCreate(cluster, [{ ref, object: dataObject(ref, content) }]);
  return planOne(cluster, 'replace', `Replace the data of ${describeRef(ref)}`, {
    type: 'replace',
    ref,
    before,
    object: dataOver(before, ref, content),
    rebase: { type: 'replaceData', content },
  });
}

export function dataOver(live: KubeObject, ref: Ref, content: DataContent): KubeObject {
  return dataObject(ref, {
    entries: content.entries,
    type: content.type ?? (live.type as string | undefined),
    immutable: content.immutable ?? (live.immutable as boolean | undefined),
    metadata: withMetadata(live.metadata, content.metadata),
  });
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
