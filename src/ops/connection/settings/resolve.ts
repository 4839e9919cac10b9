import { join } from 'node:path';
import { readContent } from '../content';
import type { ConnectionHost } from '../host';
import { dataOrFileField, booleanField, stringField } from '../kubeconfig/kubeconfig';
import { identityOf, impersonationOf } from '../kubeconfig/user';
import { mergeFields, type Fields, type SettingsLayer } from './layers';
import {
  invalidConfig,
  sourced,
  type FileOrText,
  type Identity,
  type Impersonation,
  type KubeContext,
  type Profile,
  type ServerRoute,
  type Sourced,
} from '../profile';
import { chooseProxy } from './proxy';
import { parseUrl, userOf } from '../server-url';
import { credentialLayer, serverOf, trustedLayers, type ServerSettings } from './destination';

const SERVICE_ACCOUNT = "the pod's ServiceAccount";

/** Lays the fields over what the kubeconfig or the pod gives. */
export async function resolveProfile(
  alias: string,
  layers: readonly SettingsLayer[],
  destination: ServerSettings,
  host: ConnectionHost,
): Promise<Profile> {
  const { fields, entries } = destination;
  return {
    alias,
    kubeconfig: destination.kubeconfig,
    context: destination.context,
    contextFile: entries?.context.file,
    kubeContext: credentialLayer(layers) ? undefined : kubeContextOf(destination),
    ...routeOf(destination, host),
    ...((await givenIdentity(alias, layers, destination, host)) ??
      inheritedIdentity(layers, destination, host)),
    impersonation: impersonation(destination),
    proxyFields: { noProxy: fields.noProxy, proxyHeaders: fields.proxyHeaders },
    namespace:
      fields.namespace ??
      stringField(entries?.context, 'namespace') ??
      (await podNamespace(destination, host)),
    namespaces: fields.namespaces,
    prometheus: fields.prometheus,
  };
}

function kubeContextOf(destination: ServerSettings): KubeContext | undefined {
  const { fields, entries, kubeconfig, context } = destination;
  const file = entries?.context.file;
  if (!file || !kubeconfig || !context || fields.host) return undefined;
  const [user, groups] = [fields.impersonateUser?.value, fields.impersonateGroups?.value];
  return {
    name: context.value,
    files: kubeconfig.value,
    ownFile: fields.kubeconfig && file,
    impersonation: (user ?? groups) ? { user, groups } : undefined,
  };
}

function fileContent(path: Sourced<string>): FileOrText {
  return { value: { file: path.value }, source: path.source };
}

function podFile(name: string, host: ConnectionHost): FileOrText {
  return { value: { file: join(host.serviceAccountFolder, name) }, source: SERVICE_ACCOUNT };
}

async function podNamespace(
  destination: ServerSettings,
  host: ConnectionHost,
): Promise<Sourced<string> | undefined> {
  if (!destination.inCluster) return undefined;
  const text = await readContent(podFile('namespace', host)).catch(() => undefined);
  return sourced(text?.trim(), SERVICE_ACCOUNT);
}

export function verifySslOf({ fields, entries }: ServerSettings): Sourced<boolean> | undefined {
  // As with kubectl's flags, naming an authority turns the kubeconfig's opt-out off.
  if (fields.verifySsl ?? fields.caCert) return fields.verifySsl;
  const skip = booleanField(entries?.cluster, 'insecure-skip-tls-verify');
  return skip && { value: !skip.value, source: skip.source };
}

function routeOf(destination: ServerSettings, host: ConnectionHost): ServerRoute {
  const { fields, entries, server } = destination;
  const cluster = entries?.cluster;
  const inheritedCa = () =>
    destination.inCluster
      ? podFile('ca.crt', host)
      : dataOrFileField(cluster, 'certificate-authority');
  const serverName = stringField(cluster, 'tls-server-name');
  const sameServer = serverName && cluster && serverOf(cluster).value === server.value;
  return {
    server,
    ca: fields.caCert ? fileContent(fields.caCert) : inheritedCa(),
    verifySsl: verifySslOf(destination),
    tlsServerName: sameServer ? serverName : undefined,
    proxy: chooseProxy(server.value, fields, stringField(cluster, 'proxy-url'), host),
    disableHttp2: Boolean(host.env.DISABLE_HTTP2),
  };
}

async function givenIdentity(
  alias: string,
  layers: readonly SettingsLayer[],
  destination: ServerSettings,
  host: ConnectionHost,
): Promise<Identity | undefined> {
  const layer = credentialLayer(layers);
  if (!layer) return undefined;
  const { apiKey, username, password, clientCert, clientKey } = await withStoredSecret(
    alias,
    layer.fields,
    destination.server.value,
    host,
  );
  if (apiKey) {
    const prefix =
      mergeFields(layers.slice(0, layers.indexOf(layer) + 1)).apiKeyPrefix?.value ?? 'Bearer';
    const token = { value: { text: apiKey.value }, source: apiKey.source };
    return { authorization: { value: { type: 'token', token, prefix }, source: apiKey.source } };
  }
  if (username && password) {
    const value = { type: 'basic', username: username.value, password: password.value } as const;
    return { authorization: { value, source: username.source } };
  }
  if (clientCert) {
    return {
      certificate: { cert: fileContent(clientCert), key: fileContent(clientKey ?? clientCert) },
    };
  }
  const missing = username ? 'password' : password ? 'username' : 'clientCert';
  throw invalidConfig(
    (username ?? password ?? clientKey)?.source ?? alias,
    `needs a ${missing} beside it`,
    'All parts of a credential must be set in the same place.',
  );
}

async function withStoredSecret(
  alias: string,
  fields: Fields,
  server: string,
  host: ConnectionHost,
): Promise<Fields> {
  if (!fields.storedCredential?.value || (fields.apiKey ?? fields.password)) return fields;
  const secret = sourced(await host.storedSecret(alias, server), "VS Code's secret storage");
  if (secret) return { ...fields, [fields.username ? 'password' : 'apiKey']: secret };
  throw invalidConfig(
    fields.storedCredential.source,
    `is set, but no credential was entered for ${server} on this machine`,
    `Run "Kube Ops: Add Cluster" with the name "${alias}" to enter it.`,
  );
}

function inheritedIdentity(
  layers: readonly SettingsLayer[],
  destination: ServerSettings,
  host: ConnectionHost,
): Identity {
  const { entries, server } = destination;
  const trusted = trustedLayers(layers);
  const own = mergeFields(trusted);
  const inherits =
    trusted === layers ||
    (destination.inCluster ? own.inCluster : (own.kubeconfig ?? own.kubeconfigData));
  if (inherits && destination.inCluster) {
    const value = { type: 'token', token: podFile('token', host), prefix: 'Bearer' } as const;
    return { authorization: { value, source: SERVICE_ACCOUNT } };
  }
  // kubectl keeps a kubeconfig's credentials off plain HTTP.
  if (inherits && entries?.user && server.value.startsWith('https:')) {
    const identity = identityOf(entries.user, entries.cluster);
    if (identity.authorization ?? identity.certificate) return identity;
  }
  const written = own.host ?? stringField(entries?.cluster, 'server');
  const user = written && userOf(parseUrl(written, ['https', 'http']));
  return { authorization: sourced(user && { type: 'basic', ...user }, server.source) };
}

function impersonation({ fields, entries }: ServerSettings): Impersonation {
  const inherited = fields.impersonateUser ? {} : impersonationOf(entries?.user);
  const user = fields.impersonateUser ?? inherited.user;
  const groups = fields.impersonateGroups ?? inherited.groups;
  if (groups?.value.length && !user)
    throw invalidConfig(groups.source, 'needs a user to impersonate as well');
  return { ...inherited, user, groups };
}
