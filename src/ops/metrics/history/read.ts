import type { Cluster } from '../../cluster';
import { describePrometheus } from '../../connection';
import { GAUGED, type Gauged, type Ref } from '../../model';
import { runQueries, type Prometheus, type PrometheusAccess, type PromSeries } from './client';
import { findPrometheus, NoPrometheus } from './discovery';
import { usageQuery } from './queries';

/** Seconds since 1970, and cores or bytes. */
export type UsagePoint = readonly [time: number, value: number];

export interface UsageSeries {
  readonly metric: Gauged;
  /** Empty in a series that stands for all pods. */
  readonly pod: string;
  readonly container: string;
  readonly points: readonly UsagePoint[];
}

export interface UsageHistory {
  /** The server that was taken, as the `prometheus` setting would name it. */
  readonly source: string;
  readonly series: readonly UsageSeries[];
}

export interface HistoryOptions {
  readonly sinceSeconds: number;
  /** By default, what gives a few hundred points. */
  readonly stepSeconds?: number;
  /** Has the server join all pods into one series for each container. */
  readonly acrossPods?: 'max' | 'avg';
  /** Does not search again where a search has just found nothing. */
  readonly trustsAbsence?: boolean;
}

const POINTS = 360;
/** A shorter step could fall between two scrapes. */
const SHORTEST_STEP_SECONDS = 60;
const SEARCH_LASTS_MS = 5 * 60_000;

interface Search {
  readonly time: number;
  readonly found: Prometheus | NoPrometheus;
}

/** By namespace and setting, as a server may know only some namespaces. */
const SEARCHES = new WeakMap<Cluster, Map<string, Search>>();

/** What the containers of a pod, or of a workload's present and past pods, have used. */
export async function readUsageHistory(
  access: PrometheusAccess,
  ref: Ref,
  options: HistoryOptions,
  signal: AbortSignal,
): Promise<UsageHistory> {
  const { sinceSeconds, acrossPods } = options;
  const step =
    options.stepSeconds ?? Math.max(SHORTEST_STEP_SECONDS, Math.ceil(sinceSeconds / POINTS));
  const end = Math.floor(Date.now() / 1000);
  const range = { start: end - step * Math.floor(sinceSeconds / step), end, step };
  const queries = GAUGED.map(({ resource }) => {
    const query = usageQuery(resource, ref, step);
    return { query: acrossPods ? `${acrossPods} by (container) (${query})` : query, range };
  });
  return withPrometheus(access, ref.namespace ?? '', options, signal, async (server) => {
    const answers = await runQueries(access, server, queries, signal);
    return {
      source: describePrometheus(server.address),
      series: GAUGED.flatMap(
        ({ resource }, index) => answers[index]?.map((each) => seriesOf(resource, each)) ?? [],
      ),
    };
  });
}

async function withPrometheus<T>(
  access: PrometheusAccess,
  namespace: string,
  { trustsAbsence }: HistoryOptions,
  signal: AbortSignal,
  use: (server: Prometheus) => Promise<T>,
): Promise<T> {
  const { cluster } = access;
  const searches = SEARCHES.get(cluster) ?? new Map<string, Search>();
  SEARCHES.set(cluster, searches);
  const key = JSON.stringify([namespace, cluster.connection.prometheus]);
  const last = searches.get(key);
  let found = last && Date.now() - last.time < SEARCH_LASTS_MS ? last.found : undefined;
  if (!found || (found instanceof NoPrometheus && !trustsAbsence)) {
    found = await findPrometheus(access, namespace, signal).catch((error: unknown) => {
      if (error instanceof NoPrometheus) return error;
      throw error;
    });
    searches.set(key, { time: Date.now(), found });
  }
  if (found instanceof NoPrometheus) throw found;
  return use(found).catch((error: unknown) => {
    // It may have moved, or need another way.
    if (!signal.aborted) searches.delete(key);
    throw error;
  });
}

function seriesOf(metric: Gauged, { metric: labels, values = [] }: PromSeries): UsageSeries {
  const points = values
    .map(([time, value]): UsagePoint => [time, Number(value)])
    .filter(([, value]) => Number.isFinite(value));
  return { metric, pod: labels.pod ?? '', container: labels.container ?? '', points };
}
