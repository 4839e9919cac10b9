import {
  DAEMON_SET,
  DEPLOYMENT,
  POD,
  POD_SELECTING_KINDS,
  sameKind,
  SERVICE,
  STATEFUL_SET,
  type Cluster,
  type Diagnosis,
  type Ref,
} from '../../ops';
import { runInteractively, type Actions } from '../notify';

const WITH_REVISIONS = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET];

/** Runs a command on an object, over the connection that it was found through. */
export function runOn(
  id: string,
  cluster: Cluster,
  ref: Ref,
  args: object = {},
): () => Promise<void> {
  return () => runInteractively(id, { ...ref, cluster: cluster.key, ...args });
}

/** The next steps after a diagnosis. What has just been created has nothing to roll back to. */
export function remediesFor(
  cluster: Cluster,
  ref: Ref,
  { health, findings }: Diagnosis,
  isNew = false,
): Actions {
  const actions: Actions = {};
  if (findings.some(({ cause }) => cause === 'Paused') && sameKind(ref, DEPLOYMENT)) {
    actions.Resume = runOn('resume', cluster, ref);
  } else if (
    health !== 'ready' &&
    health !== 'terminating' &&
    !isNew &&
    WITH_REVISIONS.some((type) => sameKind(type, ref))
  ) {
    actions['Roll Back'] = runOn('rollback', cluster, ref);
  }
  const telling = findings.find(({ logs }) => logs);
  const runsPods =
    !sameKind(ref, SERVICE) && [POD, ...POD_SELECTING_KINDS].some((type) => sameKind(type, ref));
  if (telling) actions['Show Logs'] = runOn('showLogs', cluster, telling.ref, telling.logs);
  else if (runsPods) actions['Show Logs'] = runOn('showLogs', cluster, ref);
  return actions;
}
