import { toOpsError, type Cluster } from '../../ops';

/** The first answer of several clusters, so that one that is down holds nothing up. If all fail, the first one's error. */
export async function askAnyCluster<T>(
  keys: readonly string[],
  open: (key: string) => Promise<Cluster>,
  read: (cluster: Cluster, signal: AbortSignal) => Promise<T>,
  signal: AbortSignal,
): Promise<T> {
  try {
    return await Promise.any(keys.map(async (key) => read(await open(key), signal)));
  } catch (failures) {
    throw toOpsError((failures as AggregateError).errors[0]);
  }
}
