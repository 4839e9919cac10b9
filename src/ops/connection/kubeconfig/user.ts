import { resolve } from 'node:path';
import {
  dataOrFileField,
  fileField,
  booleanField,
  mapField,
  mapListField,
  stringField,
  stringListField,
  type KubeconfigEntry,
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

export function identityOf(user: KubeconfigEntry, cluster: KubeconfigEntry | undefined): Identity {
  const certificate = certificateOf(user);
  const exec = mapField(user, 'exec');
  const authorization: Authorization | undefined =
    staticAuthorization(user) ??
    providerAuthorization(user) ??
    // kubectl runs no plugin for a user who has any other credential.
    (exec && !certificate ? { type: 'exec', plugin: pluginOf(exec, cluster) } : undefined);
  return { authorization: sourced(authorization, user.label), certificate };
}

export function impersonationOf(user: KubeconfigEntry | undefined): Impersonation {
  const extra = mapField(user, 'as-user-extra');
  const values = Object.keys(extra?.values ?? {}).map(
    (key) => [key, stringListField(extra, key)?.value ?? []] as const,
  );
  return {
    user: stringField(user, 'as'),
    uid: stringField(user, 'as-uid'),
    groups: stringListField(user, 'as-groups'),
    extra: extra && { value: Object.fromEntries(values), source: extra.label },
  };
}

function certificateOf(user: KubeconfigEntry): ClientCertificate | undefined {
  const cert = dataOrFileField(user, 'client-certificate');
  if (!cert) return undefined;
  const key = dataOrFileField(user, 'client-key');
  if (!key) throw invalidConfig(cert.source, 'also needs a client-key');
  return { cert, key };
}

function staticAuthorization(user: KubeconfigEntry): Authorization | undefined {
  const inline = stringField(user, 'token');
  const file = fileField(user, 'tokenFile');
  const token = file ?? (inline && { value: { text: inline.value }, source: inline.source });
  if (token) return { type: 'token', token, prefix: 'Bearer', fallback: file && inline?.value };
  const username = stringField(user, 'username')?.value;
  if (!username) return undefined;
  return { type: 'basic', username, password: stringField(user, 'password')?.value ?? '' };
}

function providerAuthorization(user: KubeconfigEntry): Authorization | undefined {
  const provider = oidcProviderOf(user);
  return provider && { type: 'oidc', provider };
}

export function oidcProviderOf(user: KubeconfigEntry): OidcProvider | undefined {
  const entry = mapField(user, 'auth-provider');
  if (!entry) return undefined;
  const name = stringField(entry, 'name')?.value ?? '';
  if (name !== 'oidc') {
    throw invalidConfig(
      entry.label,
      `is "${name}", which kubectl no longer supports either`,
      SUCCESSORS[name],
    );
  }
  const config = mapField(entry, 'config');
  return {
    issuer: stringField(config, 'idp-issuer-url')?.value,
    clientId: stringField(config, 'client-id')?.value,
    clientSecret: stringField(config, 'client-secret')?.value,
    idToken: stringField(config, 'id-token')?.value,
    refreshToken: stringField(config, 'refresh-token')?.value,
    ca: dataOrFileField(config, 'idp-certificate-authority'),
    home: user.file ? { file: user.file, user: user.name ?? '' } : undefined,
  };
}

function pluginOf(exec: KubeconfigEntry, cluster: KubeconfigEntry | undefined): ExecPlugin {
  const command = stringField(exec, 'command')?.value;
  if (!command) throw invalidConfig(exec.label, 'has no command');
  const apiVersion = stringField(exec, 'apiVersion')?.value ?? '';
  if (!EXEC_VERSIONS.includes(apiVersion)) {
    throw invalidConfig(exec.label, `needs the apiVersion ${EXEC_VERSIONS.join(' or ')}`);
  }
  const env = mapListField(exec, 'env').map(
    (item) =>
      [stringField(item, 'name')?.value ?? '', stringField(item, 'value')?.value ?? ''] as const,
  );
  const extension =
    cluster &&
    mapListField(cluster, 'extensions').find(({ values }) => values.name === EXEC_EXTENSION);
  return {
    apiVersion,
    command: /[\\/]/.test(command) ? resolve(exec.folder, command) : command,
    args: stringListField(exec, 'args')?.value ?? [],
    env: Object.fromEntries(env),
    installHint: stringField(exec, 'installHint')?.value,
    needsTerminal: stringField(exec, 'interactiveMode')?.value === 'Always',
    clusterInfo: booleanField(exec, 'provideClusterInfo')?.value
      ? { config: extension?.values.extension }
      : undefined,
  };
}
