// The ways to a Prometheus, and its HTTP API.
import type { Cluster } from '../../cluster';
import {
  describePrometheus,
  type PrometheusAddress,
  type PrometheusService,
} from '../../connection';
import {
  decodeText,
  isRecord,
  messageOf,
  OpsError,
  readBounded,
  SERVICE,
  throwIfAborted,
  valueAt,
  withDeadline,
  type Disposable,
  type Ref,
} from '../../model';

/** Gives nothing where the cluster's protection stands in the way. */
export type ForwardPort = (
  cluster: Cluster,
  service: Ref,
  port: number | string,
  signal: AbortSignal,
) => Promise<(Disposable & { readonly localPort: number }) | undefined>;

export interface PrometheusAccess {
  readonly cluster: Cluster;
  readonly forward: ForwardPort;
}

/** A server, and the way by which it has answered. */
export interface Prometheus {
  readonly address: PrometheusAddress;
  readonly isForwarded?: boolean;
}

export interface PromQuery {
  readonly query: string;
  /** In seconds. Without it, the query is about now. */
  readonly range?: { readonly start: number; readonly end: number; readonly step: number };
}

export interface PromSeries {
  readonly metric: Readonly<Partial<Record<string, string>>>;
  readonly values?: readonly (readonly [time: number, value: string])[];
}

/** A NetworkPolicy or a firewall between the API server and the pod shows only as silence. */
const PROXY_SECONDS = 3;
const PROBE_SECONDS = 8;
const QUERY_SECONDS = 30;
const MOST_BYTES = 64 * 2 ** 20;

/** Finds the way to a server by asking it one cheap query, and gives the answer too. */
export async function reachPrometheus(
  access: PrometheusAccess,
  address: PrometheusAddress,
  probe: PromQuery,
  signal: AbortSignal,
): Promise<{ server: Prometheus; found: PromSeries[] }> {
  const attempt = async (server: Prometheus, seconds: number) => {
    const [found = []] = await runQueries(access, server, [probe], signal, seconds);
    return { server, found };
  };
  if (address.type === 'url') return attempt({ address }, PROBE_SECONDS);
  return attempt({ address }, PROXY_SECONDS).catch((byProxy: unknown) => {
    throwIfAborted(signal);
    return attempt({ address, isForwarded: true }, PROBE_SECONDS).catch((byForward: unknown) => {
      throwIfAborted(signal);
      const message = `${describePrometheus(address)} cannot be reached. Through the API server: ${messageOf(byProxy).replace(/\.$/, '')}. By a port-forward: ${messageOf(byForward)}`;
      throw new OpsError('Unreachable', message, { cluster: access.cluster.alias });
    });
  });
}

/** Runs them side by side. A port-forward lasts only until they are answered. */
export function runQueries(
  { cluster, forward }: PrometheusAccess,
  { address, isForwarded }: Prometheus,
  queries: readonly PromQuery[],
  outer: AbortSignal,
  seconds = QUERY_SECONDS,
): Promise<PromSeries[][]> {
  const name = describePrometheus(address);
  const late = () => new OpsError('Timeout', `${name} did not answer within ${seconds} s.`);
  return withDeadline(seconds, late, outer, async (signal) => {
    const runAll = (get: (request: ApiRequest) => Promise<string>) =>
      Promise.all(queries.map(async (each) => seriesIn(await get(requestOf(each, signal)), name)));
    if (address.type === 'url') return runAll((request) => getDirectly(address.url, name, request));
    if (!isForwarded) return runAll((request) => getByProxy(cluster, address, request));

    const { namespace, port, prefix } = address;
    const service = { cluster: cluster.alias, ...SERVICE, namespace, name: address.name };
    const open = await forward(cluster, service, Number(port) || port, signal);
    if (!open) throw new OpsError('Protected', 'None is opened unasked on a protected cluster.');
    const url = `http://127.0.0.1:${open.localPort}${prefix}`;
    return runAll((request) => getDirectly(url, name, request)).finally(() => open.dispose());
  });
}

interface ApiRequest {
  readonly path: string;
  readonly query: Record<string, string | number>;
  readonly signal: AbortSignal;
}

function requestOf({ query, range }: PromQuery, signal: AbortSignal): ApiRequest {
  return { path: `/api/v1/${range ? 'query_range' : 'query'}`, query: { query, ...range }, signal };
}

/** A GET needs only `get` on `services/proxy`, and suits a read-only cluster. */
async function getByProxy(
  { connection }: Cluster,
  { namespace, name, port, prefix }: PrometheusService,
  request: ApiRequest,
): Promise<string> {
  const service = port.startsWith('https') ? `https:${name}:${port}` : `${name}:${port}`;
  const path = `/api/v1/namespaces/${namespace}/services/${service}/proxy${prefix}${request.path}`;
  return (await connection.transport.request({ ...request, path })).text;
}

/** It shares nothing with a cluster's connection, so the only credential sent is the URL's own login. */
async function getDirectly(
  base: string,
  name: string,
  { path, query, signal }: ApiRequest,
): Promise<string> {
  const { origin, pathname, searchParams, username, password } = new URL(base);
  for (const [key, value] of Object.entries(query)) searchParams.set(key, String(value));
  const url = `${origin}${pathname.replace(/\/+$/, '')}${path}?${searchParams.toString()}`;
  try {
    const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64');
    const headers = username || password ? { authorization: `Basic ${login}` } : undefined;
    // A pod behind a port-forward must not be able to send this machine elsewhere.
    const { ok, status, body } = await fetch(url, { headers, redirect: 'manual', signal });
    if (!ok || !body) {
      await body?.cancel();
      const code = status === 401 || status === 403 ? 'Forbidden' : 'Failed';
      throw new OpsError(code, `${name} answered with HTTP status ${status}.`);
    }
    const tooLarge = () => new OpsError('Failed', `The answer of ${name} is too large.`);
    return decodeText(await readBounded(body, MOST_BYTES, tooLarge));
  } catch (error) {
    throwIfAborted(signal);
    if (error instanceof OpsError) throw error;
    const cause = messageOf((error as Error).cause ?? error);
    throw new OpsError('Unreachable', `${name} cannot be reached: ${cause}.`);
  }
}

function seriesIn(text: string, name: string): PromSeries[] {
  const notPrometheus = () => new OpsError('Failed', `${name} does not answer as Prometheus does.`);
  let result: unknown;
  try {
    result = valueAt(JSON.parse(text), ['data', 'result']);
  } catch {
    throw notPrometheus();
  }
  const isSeries = (each: unknown): each is PromSeries => isRecord(each) && isRecord(each.metric);
  if (!Array.isArray(result) || !result.every(isSeries)) throw notPrometheus();
  return result;
}
