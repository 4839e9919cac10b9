import {
  CRON_JOB,
  DEPLOYMENT,
  isAboutResources,
  isAmong,
  KINDS_WITH_HISTORY,
  KINDS_WITH_RESOURCES,
  POD,
  readFailedRevisions,
  readHistory,
  sameKind,
  WORKLOAD_KINDS,
  type Cluster,
  type Diagnosis,
  type Ref,
} from '../../ops';
import type { ArgumentsOf, CommandId } from '../../../types/commands';
import { runInteractively, type Actions } from '../ui/notify';

/** Runs a command on an object, over the connection that it was found through. */
export function runOn<Id extends CommandId>(
  id: Id,
  cluster: Cluster,
  ref: Ref,
  args?: ArgumentsOf<Id>,
): () => Promise<void> {
  return () => runInteractively(id, { ...ref, cluster: cluster.key, ...args });
}

/** The next steps after a diagnosis. */
export async function remediesFor(
  cluster: Cluster,
  ref: Ref,
  diagnosis: Diagnosis,
): Promise<Actions> {
  const isReadOnly = (await cluster.connection.protection()) === 'readOnly';
  const actions = isReadOnly
    ? {}
    : { ...resourcesFor(cluster, ref, diagnosis), ...(await fixFor(cluster, ref, diagnosis)) };
  const withLogs = diagnosis.findings.find(({ logs }) => logs);
  const runsPods = isAmong(ref, [POD, CRON_JOB, ...WORKLOAD_KINDS]);
  if (withLogs) actions['Show Logs'] = runOn('showLogs', cluster, withLogs.ref, withLogs.logs);
  else if (runsPods) actions['Show Logs'] = runOn('showLogs', cluster, ref);
  return actions;
}

function resourcesFor(cluster: Cluster, ref: Ref, { findings }: Diagnosis): Actions {
  const finding = isAmong(ref, KINDS_WITH_RESOURCES) && findings.find(isAboutResources);
  if (!finding) return {};
  const container = finding.logs?.container;
  return { 'Set Resources…': runOn('setResources', cluster, ref, { container }) };
}

async function fixFor(
  cluster: Cluster,
  ref: Ref,
  { health, findings }: Diagnosis,
): Promise<Actions> {
  const blocking = findings.find(({ cure }) => cure === 'delete')?.ref;
  if (blocking) return { [`Delete ${blocking.kind}`]: runOn('delete', cluster, blocking) };
  if (findings.some(({ cause }) => cause === 'Paused') && sameKind(ref, DEPLOYMENT))
    return { Resume: runOn('resume', cluster, ref) };
  const isUnhealthy = health === 'progressing' || health === 'failed';
  return isUnhealthy && (await hasSoundRevision(cluster, ref))
    ? { 'Roll Back': runOn('rollback', cluster, ref) }
    : {};
}

async function hasSoundRevision(cluster: Cluster, ref: Ref): Promise<boolean> {
  if (!isAmong(ref, KINDS_WITH_HISTORY)) return false;
  try {
    const { closed } = cluster.connection;
    const history = await readHistory(cluster, ref, closed);
    const failures = await readFailedRevisions(cluster, history, closed);
    return history.revisions.some(({ current, revision }) => !current && !failures.has(revision));
  } catch {
    // Whoever cannot read the history cannot roll back either.
    return false;
  }
}
