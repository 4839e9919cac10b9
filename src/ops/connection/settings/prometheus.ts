/** A Service that answers Prometheus' queries below `prefix`. */
export interface PrometheusService {
  readonly type: 'service';
  readonly namespace: string;
  readonly name: string;
  /** A number or a name. */
  readonly port: string;
  readonly prefix: string;
}

export type PrometheusAddress = PrometheusService | { readonly type: 'url'; readonly url: string };

/** `workspaceUrl` stands for a URL that a workspace has named, which is never asked. */
export type PrometheusSetting = PrometheusAddress | { readonly type: 'off' | 'workspaceUrl' };

/** No segment starts with a dot, so that a prefix cannot lead out of the Service's proxy. */
const SERVICE = /^([a-z\d-]+)\/([a-z\d-]+):([a-z\d-]+)((?:\/[\w~-][\w.~-]*)*)\/?$/;

export function parsePrometheus(value: unknown): PrometheusSetting | undefined {
  if (value === false || value === 'false') return { type: 'off' };
  if (typeof value !== 'string') return undefined;
  if (/^https?:\/\//i.test(value))
    return URL.canParse(value) ? { type: 'url', url: value } : undefined;
  const [, namespace, name, port, prefix = ''] = SERVICE.exec(value) ?? [];
  return namespace && name && port ? { type: 'service', namespace, name, port, prefix } : undefined;
}

/** As the setting spells it, but without a URL's login and query, which can hold a token. */
export function describePrometheus(address: PrometheusAddress): string {
  if (address.type === 'service')
    return `${address.namespace}/${address.name}:${address.port}${address.prefix}`;
  const { origin, pathname } = new URL(address.url);
  return origin + pathname.replace(/\/+$/, '');
}
