import { resolve } from 'node:path';
import {
  contentOf,
  fileOf,
  flagOf,
  mapOf,
  mapsOf,
  textOf,
  textsOf,
  type Entry,
} from './kubeconfig';
import {
  invalidConfig,
  sourced,
  type Authorization,
  type ClientCertificate,
  type ExecPlugin,
  type Identity,
  type Impersonation,
  type OidcProvider,
} from '../profile';

const EXEC_VERSIONS = ['client.authentication.k8s.io/v1', 'client.authentication.k8s.io/v1beta1'];
const EXEC_EXTENSION = 'client.authentication.k8s.io/exec';
const SUCCESSORS: Record<string, string> = {
  gcp: 'Install gke-gcloud-auth-plugin and run "gcloud container clusters get-credentials" again.',
  azure: 'Install kubelogin and run "kubelogin convert-kubeconfig".',
};

export function identityOf(user: Entry, cluster: Entry | undefined): Identity {
  const certificate = certificateOf(user);
  const exec = mapOf(user, 'exec');
  const authorization: Authorization | undefined =
    staticAuthorization(user) ??
    providerAuthorization(user) ??
    // kubectl runs no plugin for a user who has any other credential.
    (exec && !certificate ? { type: 'exec', plugin: pluginOf(exec, cluster) } : undefined);
  return { authorization: sourced(authorization, user.label), certificate };
}

export function impersonationOf(user: Entry | undefined): Impersonation {
  const extra = mapOf(user, 'as-user-extra');
  const values = Object.keys(extra?.values ?? {}).map(
    (key) => [key, textsOf(extra, key)?.value ?? []] as const,
  );
  return {
    user: textOf(user, 'as'),
    uid: textOf(user, 'as-uid'),
    groups: textsOf(user, 'as-groups'),
    extra: extra && { value: Object.fromEntries(values), source: extra.label },
  };
}

function certificateOf(user: Entry): ClientCertificate | undefined {
  const cert = contentOf(user, 'client-certificate');
  if (!cert) return undefined;
  const key = contentOf(user, 'client-key');
  if (!key) throw invalidConfig(cert.source, 'also needs a client-key');
  return { cert, key };
}

function staticAuthorization(user: Entry): Authorization | undefined {
  const inline = textOf(user, 'token');
  const file = fileOf(user, 'tokenFile');
  const token = file ?? (inline && { value: { text: inline.value }, source: inline.source });
  if (token) return { type: 'token', token, prefix: 'Bearer', fallback: file && inline?.value };
  const username = textOf(user, 'username')?.value;
  if (!username) return undefined;
  return { type: 'basic', username, password: textOf(user, 'password')?.value ?? '' };
}

function providerAuthorization(user: Entry): Authorization | undefined {
  const entry = mapOf(user, 'auth-provider');
  if (!entry) return undefined;
  const name = textOf(entry, 'name')?.value ?? '';
  if (name !== 'oidc') {
    throw invalidConfig(
      entry.label,
      `is "${name}", which kubectl no longer supports either`,
      SUCCESSORS[name],
    );
  }
  const config = mapOf(entry, 'config');
  const provider: OidcProvider = {
    issuer: textOf(config, 'idp-issuer-url')?.value,
    clientId: textOf(config, 'client-id')?.value,
    clientSecret: textOf(config, 'client-secret')?.value,
    idToken: textOf(config, 'id-token')?.value,
    refreshToken: textOf(config, 'refresh-token')?.value,
    ca: contentOf(config, 'idp-certificate-authority'),
  };
  return { type: 'oidc', provider };
}

function pluginOf(exec: Entry, cluster: Entry | undefined): ExecPlugin {
  const command = textOf(exec, 'command')?.value;
  if (!command) throw invalidConfig(exec.label, 'has no command');
  const apiVersion = textOf(exec, 'apiVersion')?.value ?? '';
  if (!EXEC_VERSIONS.includes(apiVersion)) {
    throw invalidConfig(exec.label, `needs the apiVersion ${EXEC_VERSIONS.join(' or ')}`);
  }
  const env = mapsOf(exec, 'env').map(
    (item) => [textOf(item, 'name')?.value ?? '', textOf(item, 'value')?.value ?? ''] as const,
  );
  const extension =
    cluster && mapsOf(cluster, 'extensions').find(({ values }) => values.name === EXEC_EXTENSION);
  return {
    apiVersion,
    command: /[\\/]/.test(command) ? resolve(exec.folder, command) : command,
    args: textsOf(exec, 'args')?.value ?? [],
    env: Object.fromEntries(env),
    installHint: textOf(exec, 'installHint')?.value,
    needsTerminal: textOf(exec, 'interactiveMode')?.value === 'Always',
    clusterInfo: flagOf(exec, 'provideClusterInfo')?.value
      ? { config: extension?.values.extension }
      : undefined,
  };
}
