import {
  DATA_KINDS,
  describeAll,
  isAmong,
  listSome,
  lookUpOnce,
  planEach,
  planRestart,
  workloadsToRestart,
  type Cluster,
  type Commit,
  type Ref,
} from '../../ops';
import { notify } from '../ui/notify';
import { withProgress } from '../ui/prompts';
import type { Services } from '../window/services';
import { commitAndFollow } from '../writes/commit';

/** After a person has changed a ConfigMap or a Secret, offers to restart what would not see that. */
export async function offerRestarts(
  services: Services,
  { plan: { cluster }, origin, changes }: Commit,
): Promise<void> {
  const data = changes.filter(({ ref }) => isAmong(ref, DATA_KINDS)).map(({ ref }) => ref);
  if (origin === 'call' || data.length === 0) return;
  const { found } = await lookUpOnce(cluster, cluster.connection.closed, (lookup) =>
    workloadsToRestart(changes, lookup),
  );
  const [first, ...others] = found;
  if (!first) return;
  const names = listSome(
    found.map(({ kind, name }) => `${kind} ${name}`),
    3,
  );
  notify(
    'info',
    `The pods of ${names} on ${cluster.alias} keep the old values of ${describeAll(data)} until they restart.`,
    {
      Restart: () => restart(services, cluster, [first, ...others]),
    },
  );
}

async function restart(
  services: Services,
  cluster: Cluster,
  refs: readonly [Ref, ...Ref[]],
): Promise<void> {
  const plan = await withProgress(`Restarting ${describeAll(refs)}`, (signal) =>
    planEach(refs, (ref) => planRestart(cluster, ref, signal), ['Restart', 'workload']),
  );
  const asking = { by: 'notice', action: 'Restart' } as const;
  await commitAndFollow(services, plan, { origin: 'command', asking, follow: true });
}
