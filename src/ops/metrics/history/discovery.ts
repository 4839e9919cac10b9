import { listObjects, METADATA_ONLY, requestJson, type Cluster } from '../../cluster';
import { describePrometheus, type PrometheusService } from '../../connection';
import {
  messageOf,
  OpsError,
  SERVICE,
  throwIfAborted,
  tolerating,
  type KubeObject,
  type Service,
} from '../../model';
import { reachPrometheus, type Prometheus, type PrometheusAccess } from './client';
import { knowsPodsQuery } from './queries';

/** How the usual charts and operators label Prometheus, Thanos, VictoriaMetrics and Mimir. */
const SELECTORS = [
  'app.kubernetes.io/name in (prometheus,thanos-query,vmsingle,victoria-metrics-single,vmselect)',
  'app in (prometheus,kube-prometheus-stack-prometheus)',
  'operated-prometheus=true',
  'app.kubernetes.io/name=mimir,app.kubernetes.io/component=query-frontend',
];
const PREFIXES = new Map([
  ['vmselect', '/select/0/prometheus'],
  ['mimir', '/prometheus'],
]);
const WEB_PORT = /^(web|https?(-web|-metrics)?)$/;
const MOST_CANDIDATES = 8;
const PODS_ASKED_ABOUT = 10;

export class NoPrometheus extends OpsError {
  /** `passedOver` says of each Service that looked like one why it was not taken. */
  constructor(
    { alias: cluster }: Cluster,
    readonly passedOver: readonly string[] = [],
  ) {
    super('NotFound', [`Cluster ${cluster} has no Prometheus to use.`, ...passedOver].join(' '), {
      cluster,
      hint: 'The cluster\'s "prometheus" setting can name one.',
    });
  }
}

/** The one that the settings name, or else the first that knows a pod which runs now. */
export async function findPrometheus(
  access: PrometheusAccess,
  namespace: string,
  signal: AbortSignal,
): Promise<Prometheus> {
  const { cluster } = access;
  const setting = cluster.connection.prometheus;
  if (!setting) return discover(access, namespace, signal);
  const { value, source } = setting;
  switch (value.type) {
    case 'off':
      throw new NoPrometheus(cluster);
    case 'workspaceUrl':
      throw new OpsError('InvalidConfig', `${source} is a URL, which a workspace cannot name.`, {
        cluster: cluster.alias,
        hint: 'Move it to your user settings.',
      });
    case 'url':
      return { address: value };
    case 'service':
      return (await reachPrometheus(access, value, { query: 'vector(1)' }, signal)).server;
  }
}

async function discover(
  access: PrometheusAccess,
  namespace: string,
  signal: AbortSignal,
): Promise<Prometheus> {
  const { cluster } = access;
  const candidates = await listCandidates(cluster, namespace, signal);
  if (candidates.length === 0) throw new NoPrometheus(cluster);
  const pods = await someRunningPods(cluster, namespace, signal);
  if (pods.length === 0)
    throw new NoPrometheus(cluster, ['There is no running pod by which to check one.']);

  const ended = new AbortController();
  const until = AbortSignal.any([signal, ended.signal]);
  const probe = { query: knowsPodsQuery(pods) };
  // All are asked at once, and taken in their order, so that the choice is the same each time.
  const trials = candidates.map((address) =>
    reachPrometheus(access, address, probe, until).then(
      ({ server, found }) =>
        found.length > 0
          ? server
          : `${describePrometheus(address)} has no series for the pods that run now.`,
      messageOf,
    ),
  );
  const passedOver: string[] = [];
  for (const trial of trials) {
    const result = await trial;
    if (typeof result !== 'string') {
      ended.abort();
      return result;
    }
    passedOver.push(result);
  }
  throwIfAborted(signal);
  throw new NoPrometheus(cluster, passedOver);
}

async function listCandidates(
  cluster: Cluster,
  namespace: string,
  signal: AbortSignal,
): Promise<PrometheusService[]> {
  const listIn = async (namespace?: string) => {
    const lists = SELECTORS.map((labelSelector) =>
      listObjects(cluster, { type: SERVICE, namespace, labelSelector }, signal),
    );
    return (await Promise.all(lists)).flat();
  };
  const services = (await unlessForbidden(listIn())) ?? (await unlessForbidden(listIn(namespace)));
  const distinct = [...new Map(services?.map((each) => [each.metadata.uid, each])).values()];
  const isNear = ({ metadata }: Service) => Number(metadata.namespace === namespace);
  return distinct
    .sort((a, b) => isNear(b) - isNear(a))
    .flatMap(addressOf)
    .slice(0, MOST_CANDIDATES);
}

function addressOf({ metadata, spec }: Service): PrometheusService[] {
  const { namespace = '', name, labels } = metadata;
  const port = spec?.ports?.find(({ name = '' }) => WEB_PORT.test(name)) ?? spec?.ports?.[0];
  if (!port) return [];
  const prefix = PREFIXES.get(labels?.['app.kubernetes.io/name'] ?? '') ?? '';
  const portName = port.name?.startsWith('https') ? port.name : String(port.port);
  return [{ type: 'service', namespace, name, port: portName, prefix }];
}

/** Those of the namespace, if it has any. One short page is enough, however many there are. */
async function someRunningPods(cluster: Cluster, namespace: string, signal: AbortSignal) {
  for (const path of [`/api/v1/namespaces/${namespace}/pods`, '/api/v1/pods']) {
    const answer = await unlessForbidden(
      requestJson(cluster.connection.transport, {
        path,
        query: { fieldSelector: 'status.phase=Running', limit: PODS_ASKED_ABOUT },
        headers: { accept: METADATA_ONLY },
        signal,
      }),
    );
    const items = (answer?.body as { items: KubeObject[] | null } | undefined)?.items ?? [];
    if (items.length > 0) return items.map(({ metadata }) => metadata);
  }
  return [];
}

const unlessForbidden = <T>(reading: Promise<T>) => reading.catch(tolerating('Forbidden'));
