import { listAs, objectView, type Cluster, type Item, type Resource, type View } from '../cluster';
import { groupOf, OpsError, parseQuantity, type Gauged, type KubeObject } from '../model';

const GROUP = 'metrics.k8s.io';

export type MetricsKind = 'pods' | 'nodes';

type Figures = Readonly<Record<Gauged, number>>;

/** What the metrics API says of one pod or node, in cores and bytes. */
export interface MetricsSample extends Item, Figures {
  readonly time: string;
  readonly containers: readonly (Figures & { readonly name: string })[];
}

interface Served extends KubeObject {
  readonly timestamp: string;
  readonly usage?: Partial<Record<Gauged, string>>;
  readonly containers?: readonly { name: string; usage?: Served['usage'] }[] | null;
}

/** Keeps only what `keep` makes of each object. */
export function viewKeeping<T extends Item>(id: string, keep: (object: never) => T): View<T> {
  return {
    id,
    reader: (resource) => {
      const objects = objectView<never>().reader(resource);
      return {
        accept: objects.accept,
        page: (list) => objects.page(list).map(keep),
        event: (object) => objects.event(object).map(keep),
      };
    },
  };
}

const figuresOf = (usage: Served['usage']): Figures => ({
  cpu: parseQuantity(usage?.cpu),
  memory: parseQuantity(usage?.memory),
});

export const sampleView = viewKeeping('readings', (served: Served): MetricsSample => {
  const { name, namespace } = served.metadata;
  const containers = (served.containers ?? []).map(({ name, usage }) => ({
    name,
    ...figuresOf(usage),
  }));
  const { cpu, memory } = containers.reduce(
    (sum, each) => ({ cpu: sum.cpu + each.cpu, memory: sum.memory + each.memory }),
    figuresOf(served.usage),
  );
  return { metadata: { name, namespace }, time: served.timestamp, cpu, memory, containers };
});

/** By what discovery last said. */
export function metricsResource({ discovery }: Cluster, plural: MetricsKind): Resource | undefined {
  return discovery.known.find((each) => each.group === GROUP && each.plural === plural);
}

export function whyNoMetrics({ alias: cluster, discovery }: Cluster): OpsError {
  return discovery.unavailable.some((apiVersion) => groupOf({ apiVersion }) === GROUP)
    ? new OpsError('Unreachable', `The metrics API of ${cluster} is not answering.`, {
        cluster,
        hint: 'Check its APIService and the pods behind it.',
      })
    : new OpsError('NotFound', `Cluster ${cluster} serves no metrics API.`, {
        cluster,
        hint: 'Install metrics-server to provide one.',
      });
}

/** What `kubectl top` prints. */
export async function listSamples(
  cluster: Cluster,
  plural: MetricsKind,
  where: { readonly namespace?: string; readonly labelSelector?: string },
  signal: AbortSignal,
): Promise<MetricsSample[]> {
  if (!metricsResource(cluster, plural)) await cluster.discovery.refresh(signal);
  const type = metricsResource(cluster, plural);
  if (!type) throw whyNoMetrics(cluster);
  return listAs(sampleView, cluster, { type, ...where }, signal);
}
