import { existsSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { join } from 'node:path';
import { listSome, OpsError } from '../../model';
import type { ConnectionHost } from '../host';
import { stringField, type KubeconfigEntry, type Kubeconfig } from '../kubeconfig/kubeconfig';
import type { KubeconfigLoader, LoadedKubeconfig } from '../kubeconfig/loader';
import { mergeFields, type Fields, type SettingsLayer } from './layers';
import { invalidConfig, type Sourced } from '../profile';
import { normaliseServer } from '../server-url';

/** Which server some layers lead to, and by which road. Finding it touches no credential. */
export interface ServerSettings {
  readonly fields: Fields;
  readonly server: Sourced<string>;
  readonly kubeconfig?: Sourced<string>;
  readonly context?: Sourced<string>;
  readonly entries?: {
    readonly context: KubeconfigEntry;
    readonly cluster: KubeconfigEntry;
    readonly user?: KubeconfigEntry;
  };
  readonly inCluster?: boolean;
}

/** The highest layer that gives a credential. Below a call that gives a host, none counts. */
export function credentialLayer(layers: readonly SettingsLayer[]): SettingsLayer | undefined {
  return trustedLayers(layers).find(({ fields }) => {
    const { apiKey, username, password, clientCert, clientKey, storedCredential } = fields;
    return apiKey ?? username ?? password ?? clientCert ?? clientKey ?? storedCredential?.value;
  });
}

/** The layers whose credentials may go to the server. */
export function trustedLayers(layers: readonly SettingsLayer[]): readonly SettingsLayer[] {
  const [top] = layers;
  return top?.isCall && top.fields.host ? [top] : layers;
}

export async function findServerSettings(
  layers: readonly SettingsLayer[],
  load: KubeconfigLoader['load'],
  host: ConnectionHost,
): Promise<ServerSettings> {
  const fields = mergeFields(layers);
  const server = fields.host && { ...fields.host, value: normaliseServer(fields.host) };
  if (fields.inCluster?.value) return viaPod(fields, server, host);
  if (server && credentialLayer(layers)) return { fields, server };

  const named = layers.find((layer) => layer.fields.kubeconfig ?? layer.fields.kubeconfigData);
  if (server && !named && !fields.context && layers.some((layer) => layer.standsAlone))
    return { fields, server };
  const config = await load(named?.fields ?? {});
  const context = fields.context ?? config?.currentContext;
  if (config && context) return viaContext(fields, server, config, context);
  if (fields.context) {
    throw invalidConfig(
      fields.context.source,
      `names the context "${fields.context.value}", but there is no kubeconfig`,
    );
  }
  if (!named && !config?.contexts.size && fields.inCluster?.value !== false && isInPod(host)) {
    return viaPod(fields, server, host);
  }
  if (server) return { fields, server };
  if (config) {
    throw invalidConfig(
      config.name.value,
      'has no current context',
      `Set "context". ${contextsHint(config)}`,
    );
  }
  throw new OpsError(
    'InvalidConfig',
    'No cluster is configured: there is no kubeconfig and no host.',
    {
      hint: 'Run "Kube Ops: Add Cluster", or set kubeops.kubeconfig.',
    },
  );
}

function contextsHint({ contexts }: Kubeconfig): string {
  return contexts.size
    ? `Its contexts are ${listSome([...contexts.keys()], 10)}.`
    : 'It has no contexts.';
}

function viaContext(
  fields: Fields,
  given: Sourced<string> | undefined,
  config: LoadedKubeconfig,
  name: Sourced<string>,
): ServerSettings {
  const follow = (type: 'context' | 'cluster', link: Sourced<string>) => {
    const entry = config[`${type}s`].get(link.value);
    if (entry) return entry;
    const hint = type === 'context' ? contextsHint(config) : undefined;
    throw invalidConfig(
      link.source,
      `names the ${type} "${link.value}", which is not in ${config.name.value}`,
      hint,
    );
  };
  const context = follow('context', name);
  const cluster = follow(
    'cluster',
    stringField(context, 'cluster') ?? { value: '', source: context.label },
  );
  // kubectl takes a user that is not defined as one with no credential.
  const user = config.users.get(stringField(context, 'user')?.value ?? '');
  const server = given ?? serverOf(cluster);
  return {
    fields,
    server,
    kubeconfig: config.name,
    context: name,
    entries: { context, cluster, user },
  };
}

export function serverOf(cluster: KubeconfigEntry): Sourced<string> {
  const server = stringField(cluster, 'server');
  if (!server) throw invalidConfig(`the ${cluster.label}`, 'has no server');
  // With no scheme, kubectl speaks plain HTTP.
  return { ...server, value: normaliseServer(server, 'http') };
}

export function isInPod({ env, serviceAccountFolder }: ConnectionHost): boolean {
  return Boolean(env.KUBERNETES_SERVICE_HOST) && existsSync(join(serviceAccountFolder, 'token'));
}

function viaPod(
  fields: Fields,
  server: Sourced<string> | undefined,
  { env }: ConnectionHost,
): ServerSettings {
  if (server) return { fields, server, inCluster: true };
  const { KUBERNETES_SERVICE_HOST: name, KUBERNETES_SERVICE_PORT: port = '443' } = env;
  const source = 'KUBERNETES_SERVICE_HOST';
  if (!name) {
    throw invalidConfig(
      fields.inCluster?.source ?? 'inCluster',
      `is true, but this is not a pod: ${source} is not set`,
    );
  }
  const value = normaliseServer({ value: `${isIPv6(name) ? `[${name}]` : name}:${port}`, source });
  return { fields, server: { value, source }, inCluster: true };
}
