import { isForbidden, selectionOf, type Feed, type Watch } from '../cluster';
import {
  controllerOf,
  count,
  CRON_JOB,
  DEPLOYMENT,
  ENDPOINT_SLICE,
  ENDPOINTS,
  EVENT,
  fieldEquals,
  isKind,
  JOB,
  matchesSelector,
  PVC,
  REPLICA_SET,
  REPLICATION_CONTROLLER,
  SERVICE,
  STATEFUL_SET,
  STORAGE_CLASS,
  type EndpointSlice,
  type KubeObject,
  type PersistentVolumeClaim,
  type ReplicaSet,
  type Service,
  type Type,
} from '../model';
import { awaitsPod } from './events';
import { progressing, ready, unknown, type Health } from './health';
import { healthOf } from './rules';
import { cronJobHealth, jobRunsOf } from './rules/cron-job';
import { indexBy } from './index-by';

const SCALABLE = [
  DEPLOYMENT,
  STATEFUL_SET,
  REPLICA_SET,
  REPLICATION_CONTROLLER,
] as Type<ReplicaSet>[];
const SERVICE_NAME = 'kubernetes.io/service-name';
const SELECTED_NODE = 'volume.kubernetes.io/selected-node';

const pairsOf = (labels: Record<string, string> = {}) =>
  Object.entries(labels).map((pair) => pair.join('='));

const slicesOfService = indexBy<EndpointSlice>(({ metadata }) => [
  metadata.labels?.[SERVICE_NAME] ?? '',
]);

/** A Deployment's old ReplicaSets are at zero, and may carry labels that it no longer has. */
const workloadsWithPodLabel = indexBy<ReplicaSet>(({ metadata, spec }) =>
  controllerOf(metadata)?.kind === DEPLOYMENT.kind ? [] : pairsOf(spec?.template?.metadata?.labels),
);

interface Narrowness {
  /** No other Service of the namespace is judged with it, so only its own endpoints are read. */
  readonly isAlone?: boolean;
}

/** `healthOf`, completed by the other objects that it depends on. Undefined while those load. */
export function readinessOf(
  object: KubeObject,
  watch: Watch,
  how: Narrowness = {},
): Health | undefined {
  const own = healthOf(object);
  if (isKind(object, SERVICE) && own.state === 'unknown')
    return endpointsHealth(object, watch, how);
  if (isKind(object, PVC) && own.state === 'progressing') {
    const idle = awaitsConsumer(object, watch);
    if (idle === undefined) return undefined;
    if (idle) return ready('It binds when a pod first uses it');
  }
  if (isKind(object, CRON_JOB) && own.state !== 'terminating') {
    const jobs = watch({ type: JOB, namespace: object.metadata.namespace });
    return isLoading(jobs)
      ? undefined
      : cronJobHealth(object, jobRunsOf(object, jobs.items.values()));
  }
  return own;
}

/** For each object that lists some of a Service's endpoints, whether each of those is ready. */
export function endpointsOf(
  { metadata: { name, namespace } }: KubeObject,
  watch: Watch,
  { isAlone }: Narrowness = {},
): { feed: Feed<unknown>; holders: readonly KubeObject[]; groups: boolean[][] } {
  const labelSelector = isAlone ? `${SERVICE_NAME}=${name}` : undefined;
  const slices = watch({ type: ENDPOINT_SLICE, namespace, labelSelector });
  if (!isForbidden(slices)) {
    const holders = slicesOfService(watch, slices, name);
    const groups = holders.map(({ endpoints }) =>
      // The server sends null for a slice with no endpoints.
      ((endpoints as typeof endpoints | null) ?? []).map(
        ({ conditions }) => conditions?.ready !== false,
      ),
    );
    return { feed: slices, holders, groups };
  }
  // Slices can only be listed, but the older Endpoints object has the Service's own name.
  const older = watch(selectionOf({ ...ENDPOINTS, namespace, name }));
  const holders = [...older.items.values()];
  const groups = holders.map(({ subsets = [] }) =>
    subsets.flatMap(({ addresses = [], notReadyAddresses = [] }) => [
      ...addresses.map(() => true),
      ...notReadyAddresses.map(() => false),
    ]),
  );
  return { feed: isForbidden(older) ? slices : older, holders, groups };
}

function endpointsHealth(service: Service, watch: Watch, how: Narrowness): Health | undefined {
  const { feed, groups } = endpointsOf(service, watch, how);
  if (feed.error) return unknown(`Its endpoints cannot be read. ${feed.error.message}`);
  if (isLoading(feed)) return undefined;
  const endpoints = groups.flat();
  const serving = endpoints.filter(Boolean).length;
  const reason = `${serving} of ${count(endpoints.length, 'endpoint')} ready`;
  if (serving > 0) return ready(reason);
  if (endpoints.length > 0) return progressing(reason);
  // Until its first slice is written, a Service that has pods looks empty too.
  if (service.spec?.clusterIP === 'None' && groups.length > 0)
    return ready('Headless, with no endpoints');
  const idle = isScaledToZero(service, watch);
  if (idle === undefined) return undefined;
  return idle ? ready('Its workload is scaled to zero') : progressing('No endpoints');
}

function isScaledToZero(
  { metadata: { namespace }, spec }: Service,
  watch: Watch,
): boolean | undefined {
  const feeds = SCALABLE.map((type) => watch({ type, namespace }));
  if (feeds.some(isLoading)) return undefined;
  const selector = { matchLabels: spec?.selector };
  const withLabel = (pair: string) =>
    feeds.flatMap((feed) => workloadsWithPodLabel(watch, feed, pair));
  const [fewest = []] = pairsOf(spec?.selector)
    .map(withLabel)
    .sort((a, b) => a.length - b.length);
  const workloads = fewest.filter(({ spec }) =>
    matchesSelector(selector, spec?.template?.metadata?.labels),
  );
  return workloads.length > 0 && workloads.every(({ spec }) => spec?.replicas === 0);
}

function awaitsConsumer(
  { metadata, spec }: PersistentVolumeClaim,
  watch: Watch,
): boolean | undefined {
  const name = spec?.storageClassName;
  if (!name || spec.volumeName || metadata.annotations?.[SELECTED_NODE]) return false;
  const classes = watch(selectionOf({ ...STORAGE_CLASS, name }));
  if (isLoading(classes)) return undefined;
  if (classes.state !== 'failed')
    return classes.items.get(name)?.volumeBindingMode === 'WaitForFirstConsumer';
  // Someone confined to a namespace may not read the class, but the PVC's events tell as well.
  const fieldSelector = fieldEquals('involvedObject.uid', metadata.uid ?? '');
  const events = watch({ type: EVENT, namespace: metadata.namespace, fieldSelector });
  return isLoading(events) ? undefined : [...events.items.values()].some(awaitsPod);
}

const isLoading = ({ state }: Feed<unknown>) => state === 'loading';
