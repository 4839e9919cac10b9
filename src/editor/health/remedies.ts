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
  type Finding,
  type PageAction,
  type Ref,
} from '../../ops';
import type { ArgumentsOf, CommandId } from '../../../types/commands';
import { runInteractively, type Actions } from '../ui/notify';

const CRASHES: readonly Finding['cause'][] = ['CrashLoop', 'ContainerFailed'];

/** Runs a command on an object, over the connection that it was found through. */
export function runOn<Id extends CommandId>(
  id: Id,
  cluster: Cluster,
  ref: Ref,
  args?: ArgumentsOf<Id>,
): () => Promise<void> {
  return () => runInteractively(id, { ...ref, cluster: cluster.key, ...args });
}

function step<Id extends CommandId>(
  label: string,
  command: Id,
  ref: Ref,
  args?: ArgumentsOf<Id>,
): PageAction {
  return { label, command, args: { ...ref, ...args } };
}

/** Runs a page's action as a click would. */
export async function runPageAction(
  cluster: Cluster,
  { command, args }: PageAction,
): Promise<void> {
  await runInteractively(command as CommandId, { ...args, cluster: cluster.key });
}

/** For a notification's buttons. */
export function asActions(cluster: Cluster, steps: readonly PageAction[]): Actions {
  return Object.fromEntries(steps.map((each) => [each.label, () => runPageAction(cluster, each)]));
}

/** The next steps after a diagnosis. */
export async function remediesFor(
  cluster: Cluster,
  ref: Ref,
  diagnosis: Diagnosis,
): Promise<PageAction[]> {
  const isReadOnly = (await cluster.connection.protection()) === 'readOnly';
  const writes = isReadOnly
    ? []
    : [...resourcesFor(ref, diagnosis), ...(await fixFor(cluster, ref, diagnosis))];
  return [...writes, ...logsFor(ref, diagnosis)];
}

/** A page has room for one more step than a notification has. */
export async function pageRemediesFor(
  cluster: Cluster,
  ref: Ref,
  diagnosis: Diagnosis,
): Promise<PageAction[]> {
  // The page has Logs among its buttons, so here they are offered only if they hold the cause.
  const hasLogs = diagnosis.findings.some(({ logs }) => logs);
  const remedies = (await remediesFor(cluster, ref, diagnosis)).filter(
    ({ command }) => hasLogs || command !== 'showLogs',
  );
  const crash = diagnosis.findings.find(({ cause, logs }) => logs && CRASHES.includes(cause));
  if (!crash || (await cluster.connection.protection()) === 'readOnly') return remedies;
  const container = crash.logs?.container;
  return [...remedies, step('Open Terminal in Debug Copy…', 'debugCopy', crash.ref, { container })];
}

function logsFor(ref: Ref, { findings }: Diagnosis): PageAction[] {
  const withLogs = findings.find(({ logs }) => logs);
  if (withLogs) return [step('Show Logs', 'showLogs', withLogs.ref, withLogs.logs)];
  const runsPods = isAmong(ref, [POD, CRON_JOB, ...WORKLOAD_KINDS]);
  return runsPods ? [step('Show Logs', 'showLogs', ref)] : [];
}

function resourcesFor(ref: Ref, { findings }: Diagnosis): PageAction[] {
  const finding = isAmong(ref, KINDS_WITH_RESOURCES) && findings.find(isAboutResources);
  if (!finding) return [];
  return [step('Set Resources…', 'setResources', ref, { container: finding.logs?.container })];
}

async function fixFor(
  cluster: Cluster,
  ref: Ref,
  { health, findings }: Diagnosis,
): Promise<PageAction[]> {
  const blocking = findings.find(({ cure }) => cure === 'delete')?.ref;
  if (blocking) return [step(`Delete Blocking ${blocking.kind}`, 'delete', blocking)];
  if (findings.some(({ cause }) => cause === 'Paused') && sameKind(ref, DEPLOYMENT))
    return [step('Resume', 'resume', ref)];
  const isUnhealthy = health === 'progressing' || health === 'failed';
  return isUnhealthy && (await hasSoundRevision(cluster, ref))
    ? [step('Roll Back', 'rollback', ref)]
    : [];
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
