import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { output } from '../machine/processes';
import { API_ADDRESS, addressesOf } from './layout';

/** The cluster's own components sign in under this name, which keeps them out of the audit log. */
export const COMPONENT_USER = 'system:sandbox';
export const SERVER_NAMES = ['IP:127.0.0.1', `IP:${API_ADDRESS}`, 'DNS:sandbox.test'];

interface CertificateRequest {
  subject: string;
  /** Subject alternative names, such as `DNS:sandbox.test`. */
  names?: string[];
  /** Without one, the certificate signs itself and is an authority. */
  issuer?: { caCert: string; caKey: string };
}

/** Writes `<stem>.crt` and `<stem>.key`. */
export async function issueCertificate(
  stem: string,
  { subject, names, issuer }: CertificateRequest,
) {
  const [cert, key] = [`${stem}.crt`, `${stem}.key`];
  await output('openssl', [
    ...['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes'],
    ...['-days', '30', '-subj', subject, '-out', cert, '-keyout', key],
    ...(names ? ['-addext', `subjectAltName=${names.join(',')}`] : []),
    ...(issuer ? ['-CA', issuer.caCert, '-CAkey', issuer.caKey] : []),
    ...(issuer ? ['-addext', 'basicConstraints=critical,CA:FALSE'] : []),
  ]);
  return { cert, key };
}

/** A kubeconfig with one context. `cluster` and `user` are in kubeconfig's own vocabulary. */
export function kubeconfigText(
  name: string,
  cluster: object,
  user: object,
  namespace?: string,
): string {
  return stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
    clusters: [{ name, cluster }],
    users: [{ name, user }],
  });
}

export async function writeCredentials(folder: string, slot: number): Promise<void> {
  const ca = await issueCertificate(join(folder, 'ca'), { subject: '/CN=kubeops-sandbox-ca' });
  const issuer = { caCert: ca.cert, caKey: ca.key };
  await issueCertificate(join(folder, 'server'), {
    subject: '/CN=kube-apiserver',
    names: SERVER_NAMES,
    issuer,
  });
  await output('openssl', ['genrsa', '-out', join(folder, 'service-accounts.key'), '2048']);

  const token = randomBytes(16).toString('hex');
  await writeFile(join(folder, 'token'), token);
  await writeFile(join(folder, 'tokens.csv'), `${token},admin,admin,system:masters\n`);

  const cluster = {
    server: `https://${API_ADDRESS}:${addressesOf(slot).apiPort}`,
    'certificate-authority': ca.cert,
  };
  const identities = [
    { stem: 'admin', name: 'admin', file: 'kubeconfig' },
    { stem: 'components', name: COMPONENT_USER, file: 'components.kubeconfig' },
  ];
  for (const { stem, name, file } of identities) {
    const subject = `/O=system:masters/CN=${name}`;
    const { cert, key } = await issueCertificate(join(folder, stem), { subject, issuer });
    const user = { 'client-certificate': cert, 'client-key': key };
    await writeFile(join(folder, file), kubeconfigText('sandbox', cluster, user));
  }
}
