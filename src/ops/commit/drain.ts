import { getObject, selectionOf, type Cluster } from '../cluster';
import {
  count,
  DRAIN_TIMEOUT_SECONDS,
  NODE,
  qualifiedName,
  sameKind,
  toOpsError,
  type Disposable,
  type OpsError,
  type Outcome,
} from '../model';
import {
  blockersOf,
  cordonLifted,
  explainBlock,
  judgePods,
  planDrain,
  type DrainListener,
  type DrainOptions,
  type DrainSurvey,
  type PodVerdict,
} from '../plan';
import type { CommitOptions, Committer } from './committer';

const LAST_LOOK_MS = 5000;

export interface DrainResult {
  readonly node: string;
  /** Whether the node takes no new pods now. */
  readonly cordoned: boolean;
  /** Whether it was found empty after its evictions. */
  readonly drained: boolean;
  /** The pods that are gone. In a dry run, those that would be. */
  readonly evicted: readonly string[];
  readonly skipped: readonly { pod: string; reason: string }[];
  /** The pods that should have gone and remain. */
  readonly errors: readonly { pod: string; error: string }[];
  /** As in the preview. */
  readonly verdicts: readonly Omit<PodVerdict, 'reasons'>[];
  readonly changeId?: string;
}

/** A drain that stops half way has results too, so the error comes beside them. */
export interface DrainReport {
  readonly results: readonly DrainResult[];
  readonly error?: OpsError;
}

interface DrainRun extends Omit<CommitOptions, 'wait'> {
  /** Told which pods a node has when its turn comes. */
  readonly onRelisted?: (node: string, verdicts: readonly PodVerdict[]) => void;
}

export async function drain(
  committer: Pick<Committer, 'commit'>,
  survey: DrainSurvey,
  options: DrainOptions,
  { onRelisted, timeout = DRAIN_TIMEOUT_SECONDS, ...run }: DrainRun,
): Promise<DrainReport> {
  const { cluster } = survey;
  const relisted = new Map<string, readonly PodVerdict[]>();
  const leftOn = new Map<string, readonly PodVerdict[]>();
  const lifted = new AbortController();
  let guard: Disposable | undefined;
  const plan = planDrain(survey, options);
  const drainListener: DrainListener = {
    onBegun(node, verdicts) {
      guard = onUncordon(cluster, node, () => lifted.abort(cordonLifted(node)));
      relisted.set(node, verdicts);
      onRelisted?.(node, verdicts);
    },
    onChecked(node, left) {
      guard?.dispose();
      leftOn.set(node, left);
    },
  };
  let outcomes: readonly Outcome[] = [];
  let error: OpsError | undefined;
  try {
    // What blocks is the answer of a dry run, and not its failure.
    if (!(run.dryRun && blockersOf(plan).length > 0)) {
      const signal = AbortSignal.any([run.signal, lifted.signal]);
      outcomes = await committer.commit(plan, { ...run, timeout, signal, drainListener });
    }
  } catch (thrown) {
    error = toOpsError(thrown);
    outcomes = error.outcomes ?? outcomes;
    if (lifted.signal.aborted) error = toOpsError(lifted.signal.reason).with({ outcomes });
  } finally {
    guard?.dispose();
  }

  const previewed = judgePods(survey, options);
  const hasWritten = !run.dryRun && outcomes.length > 0;
  const results = survey.nodes.map(async ({ metadata: { name }, spec }): Promise<DrainResult> => {
    const verdicts = previewed.filter(({ node }) => node === name);
    const cordon = outcomes.find(({ ref }) => sameKind(ref, NODE) && ref.name === name);
    const expected = Boolean(spec?.unschedulable) || (hasWritten && !cordon?.error);
    const pods = sortPods(relisted.get(name) ?? verdicts, outcomes);
    const arrivals = leftOn
      .get(name)
      ?.map(({ pod }) => ({ pod, error: 'It arrived during the drain.' }));
    return {
      node: name,
      cordoned: (hasWritten ? await isCordoned(cluster, name) : undefined) ?? expected,
      drained: arrivals?.length === 0,
      ...pods,
      errors: [...pods.errors, ...(arrivals ?? [])],
      verdicts: verdicts.map(({ reasons, ...verdict }) => verdict),
      changeId: cordon?.changeId,
    };
  });
  const report = await Promise.all(results);
  return { results: report, error: error && !run.dryRun ? withTally(error, report) : error };
}

/** A shared watch can be a moment behind the cordon, so a read confirms what it shows. */
function onUncordon(cluster: Cluster, name: string, listener: () => void): Disposable {
  let isActive = true;
  const subscription = cluster.store.subscribe(selectionOf({ ...NODE, name }), ({ items }) => {
    const node = items.get(name);
    if (!node || node.spec?.unschedulable) return;
    void isCordoned(cluster, name).then((cordoned) => cordoned === false && isActive && listener());
  });
  return {
    dispose: () => {
      isActive = false;
      subscription.dispose();
    },
  };
}

/** Undefined if the node is gone, or the server does not say in time. */
async function isCordoned(cluster: Cluster, name: string): Promise<boolean | undefined> {
  const signal = AbortSignal.timeout(LAST_LOOK_MS);
  const node = await getObject(cluster, { ...NODE, name }, signal).catch(() => null);
  return node ? Boolean(node.spec?.unschedulable) : undefined;
}

function sortPods(verdicts: readonly PodVerdict[], outcomes: readonly Outcome[]) {
  const byPod = new Map(outcomes.map((outcome) => [qualifiedName(outcome.ref), outcome]));
  const evicted: string[] = [];
  const skipped: { pod: string; reason: string }[] = [];
  const errors: { pod: string; error: string }[] = [];
  for (const each of verdicts) {
    const { pod, verdict, reason } = each;
    const outcome = byPod.get(pod);
    if (verdict === 'skip') skipped.push({ pod, reason });
    else if (verdict === 'block') errors.push({ pod, error: explainBlock(each) });
    else if (outcome?.error) errors.push({ pod, error: outcome.error.message });
    else if (outcome) evicted.push(pod);
    else if (outcomes.length > 0) errors.push({ pod, error: 'It arrived after the preview.' });
  }
  return { evicted, skipped, errors };
}

function withTally(error: OpsError, results: readonly DrainResult[]): OpsError {
  if (!error.outcomes) return error;
  const evicted = results.flatMap((result) => result.evicted).length;
  const remaining = results.flatMap((result) => result.errors);
  const [first] = remaining;
  const interrupted = first && (error.code === 'Timeout' || error.code === 'Cancelled');
  const cause = interrupted ? `Pod ${first.pod}: ${first.error}` : error.message;
  const tally = `${count(evicted, 'pod')} evicted and ${remaining.length} remaining`;
  return error.with({}, `The drain stopped with ${tally}. ${cause}`);
}
