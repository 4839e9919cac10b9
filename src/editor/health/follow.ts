import {
  awaitRecovery,
  awaitRecordingJobs,
  cancelled,
  count,
  DEPLOYMENT,
  describeRef,
  diagnosisOf,
  guardAgainstRelapse,
  isAmong,
  isKind,
  JOB,
  KINDS_WITH_HISTORY,
  needsWait,
  POD,
  refKey,
  stateWord,
  toOpsError,
  WORKLOAD_KINDS,
  type Cluster,
  type Health,
  type OpsError,
  type Outcome,
  type Ref,
} from '../../ops';
import type { ReviewPage } from '../review/page';
import { announce, notify, showError, type Actions } from '../ui/notify';
import type { Services } from '../window/services';
import { labelOf } from '../ui/text';
import { asActions, remediesFor, runOn } from './remedies';
import { RolloutDisplay } from './rollout-display';
import { WaitNotifications } from './wait-notification';

const MOST_LOG_BUTTONS = 3;

/** The rollouts being followed. A later write to the same objects takes over from an earlier one. */
class Followers {
  readonly #active = new Map<AbortController, readonly string[]>();

  async run(
    keys: readonly string[],
    follow: (stop: AbortController) => Promise<void>,
  ): Promise<void> {
    const covered = new Set(keys);
    for (const [earlier, theirs] of this.#active)
      if (theirs.every((key) => covered.has(key))) earlier.abort(cancelled());
    const stop = new AbortController();
    this.#active.set(stop, keys);
    await follow(stop).finally(() => this.#active.delete(stop));
  }

  dispose(): void {
    for (const stop of this.#active.keys()) stop.abort(cancelled());
  }
}

const keyOf = (cluster: Cluster, ref: Ref) => `${cluster.key} ${refKey(ref)}`;

/**
 * Follows what was written until it is ready, on the page of its review if it has one. A page that has
 * nothing to follow is closed. It reports its own failures, and never rejects.
 */
export async function followRollout(
  services: Services,
  cluster: Cluster,
  written: readonly Outcome[],
  page?: ReviewPage,
): Promise<void> {
  const outcomes = written.filter((outcome) => needsWait(outcome) && !isHeld(outcome));
  if (outcomes.length === 0) return page?.close();
  const keys = outcomes.map(({ ref }) => keyOf(cluster, ref));
  try {
    await services.use(Followers).run(keys, async (stop) => {
      await awaitWithProgress(services, cluster, outcomes, stop, page);
      await guardAgainstRelapse(cluster, outcomes, stop.signal);
    });
  } catch (error) {
    await showWaitError(services, cluster, toOpsError(error), page);
  }
}

async function awaitWithProgress(
  services: Services,
  cluster: Cluster,
  outcomes: readonly Outcome[],
  stop: AbortController,
  page: ReviewPage | undefined,
): Promise<void> {
  for (const { ref } of outcomes)
    page?.showHealth(ref, { state: 'progressing', reason: 'Waiting…' });
  const label = await labelOf(cluster);
  const only = outcomes.length === 1 ? outcomes[0]?.ref : undefined;
  const subject = `${only ? describeRef(only) : count(outcomes.length, 'object')} on ${label}`;
  const seen = new Map<string, Health>();
  const met = new Map<Ref, Health>();
  // A new Job has a name that the person has not seen yet, and its logs are what they want next.
  const isRun = only && isAmong(only, [JOB]) && outcomes[0]?.action === 'created';
  const offered = isRun ? logsOf(cluster, outcomes) : {};
  let waiting = `${isRun ? 'Started' : 'Waiting for'} ${subject}`;
  let stall: OpsError | undefined;
  let wasStuck = false as boolean;

  const display = new RolloutDisplay(services, page, () => stop.abort(cancelled()));
  display.waiting(waiting, offered);
  const report = (ref: Ref, message: string) => {
    const others = outcomes.length - met.size - 1;
    const rest = others > 0 ? `, and for ${count(others, 'other object')}` : '';
    waiting = isRun
      ? `Started ${subject}: ${message}`
      : `Waiting for ${describeRef(ref)} on ${label}${rest}: ${message}`;
    if (!stall) display.waiting(waiting, offered);
  };
  const showHealth = (ref: Ref | undefined) => {
    const health = ref && seen.get(refKey(ref));
    if (!health) return;
    const isStuck = stall?.ref && refKey(stall.ref) === refKey(ref);
    page?.showHealth(ref, isStuck ? { ...health, state: 'failed' } : health);
  };
  const onSeen = (ref: Ref, health: Health) => {
    seen.set(refKey(ref), health);
    showHealth(ref);
  };
  const onStall = async (latest: OpsError | undefined) => {
    const former = stall;
    const isNews = !former;
    stall = latest;
    // A stall shows in the pods, so it comes and goes without a change of the object itself.
    showHealth(former?.ref);
    showHealth(latest?.ref);
    if (!latest) {
      display.waiting(waiting, offered);
      return;
    }
    wasStuck = true;
    if (isNews) services.log.warn(latest.message);
    const trouble = await troubleOf(cluster, latest);
    if (stall === latest) display.stuck(trouble, isNews);
  };
  try {
    await awaitRecordingJobs(cluster, outcomes, {
      signal: stop.signal,
      following: true,
      report,
      onSeen,
      onMet: (ref, health) => {
        met.set(ref, health);
        page?.showHealth(ref, health);
      },
      onStall: (latest) => void onStall(latest),
    });
  } catch (error) {
    const text = 'The change was applied. Its rollout is no longer watched.';
    page?.showRollout({ phase: 'ended', state: 'unknown', text, actions: {} });
    throw error;
  } finally {
    stall = undefined;
    display.dispose();
  }

  const isDeletion = outcomes.every(({ action }) => action === 'deleted');
  const news = `${subject} ${only ? 'is' : 'are'} ${isDeletion ? 'gone' : endOf([...met.values()])}`;
  announce(news);
  page?.showRollout({
    phase: 'ended',
    state: 'ready',
    text: `${news}.`,
    actions: logsOf(cluster, outcomes),
  });
  if (page?.isVisible) return;
  // The end of a Job or of a stall can come long after the click, so it stays until it is read.
  const end = only && met.get(only);
  if (only && isComplete(end)) tellEnd(cluster, only, `${news}.`, end);
  else if (wasStuck) notify('info', `${news} now.`);
}

/** Buttons for the logs of the first few workloads that have changed. */
function logsOf(cluster: Cluster, outcomes: readonly Outcome[]): Actions {
  const refs = outcomes
    .filter(
      ({ action, ref }) =>
        action !== 'deleted' && action !== 'unchanged' && isAmong(ref, [POD, ...WORKLOAD_KINDS]),
    )
    .map(({ ref }) => ref);
  const labelFor = ({ name }: Ref) => (refs.length === 1 ? 'Show Logs' : `Show Logs of ${name}`);
  return Object.fromEntries(
    refs.slice(0, MOST_LOG_BUTTONS).map((ref) => [labelFor(ref), runOn('showLogs', cluster, ref)]),
  );
}

/** What has run to its end leads to its logs, and anything else to its description. */
export function tellEnd(cluster: Cluster, ref: Ref, news: string, end?: Health): void {
  notify(
    'info',
    news,
    isComplete(end)
      ? { 'Show Logs': runOn('showLogs', cluster, ref) }
      : { Describe: runOn('describe', cluster, ref) },
  );
}

const isComplete = (health: Health | undefined) => health && stateWord(health) === 'complete';

/** "Ready" is said only of what has said so itself. */
export function endOf(healths: readonly Health[]): string {
  const silent = healths.filter(({ state }) => state === 'unknown').length;
  if (silent === 0) return healths.every(isComplete) ? 'complete' : 'ready';
  return silent === healths.length
    ? 'present, with no readiness to report'
    : `ready, except for ${silent} with no readiness to report`;
}

/** A paused Deployment or a suspended Job is not meant to get anywhere. */
function isHeld({ action, object }: Outcome): boolean {
  if (action === 'deleted' || !object) return false;
  return (
    (isKind(object, DEPLOYMENT) && object.spec?.paused === true) ||
    (isKind(object, JOB) && object.spec?.suspend === true)
  );
}

/** Shows why a wait ended badly, with buttons for what to do about it. */
export async function showWaitError(
  services: Services,
  cluster: Cluster,
  error: OpsError,
  page?: ReviewPage,
): Promise<void> {
  if (!diagnosisOf(error)) {
    showError(services, error);
    return;
  }
  services.log.warn(error.message);
  const { code, ref, message } = error;
  const trouble = await troubleOf(cluster, error);
  if (ref) page?.showHealth(ref, { state: 'failed', reason: 'Failed' });
  page?.showRollout({ phase: 'ended', state: 'failed', ...trouble });
  if (page?.isVisible) return;
  if (code === 'Failed' && ref && isAmong(ref, KINDS_WITH_HISTORY))
    void showUntilRecovered(services, cluster, ref, message, trouble.actions);
  else notify(code === 'Failed' ? 'error' : 'warning', message, trouble.actions);
}

/** A plain message cannot be withdrawn, and would still offer a rollback after one has been made. */
async function showUntilRecovered(
  services: Services,
  cluster: Cluster,
  ref: Ref,
  message: string,
  actions: Actions,
): Promise<void> {
  try {
    await services.use(Followers).run([keyOf(cluster, ref)], async (stop) => {
      const notification = services.use(WaitNotifications).open(() => stop.abort(cancelled()));
      notification.update(`⚠ ${message}`, actions);
      await awaitRecovery(cluster, ref, stop.signal).finally(() => notification.dispose());
    });
  } catch (error) {
    showError(services, error);
  }
}

async function troubleOf(cluster: Cluster, error: OpsError) {
  const [{ ref, message: text }, diagnosis] = [error, diagnosisOf(error)];
  if (!ref || !diagnosis) return { text, actions: {} };
  const actions: Actions = {
    ...asActions(cluster, await remediesFor(cluster, ref, diagnosis)),
    'Show Evidence': runOn('diagnose', cluster, ref),
  };
  return { text, evidence: diagnosis.findings[0]?.evidence, actions };
}
