// All that the comparison with helm asks of Kube Ops.
import {
  deletedBy,
  isRelease,
  planReleaseRollback,
  planUndoOfCommit,
  planUninstall,
  planUpgrade,
  recall,
  requireEntry,
} from '../../../src/ops';
import { isWrite, recordRequests } from '../audit';
import { journalled } from '../journal';
import { clusterFor, signal } from '../ops';
import { RELEASE, type Site } from './site';
import { keyOf } from './state';

/** One change, from its plan to its outcomes, beside the API server's account of it. */
export interface Run {
  error?: Error;
  changeId?: string;
  /** The keys of what the review listed as deleted. */
  listed: string[];
  outcomes: { key: string; action: string }[];
  releaseOutcomes: number;
  /** The audit log's events, until the end of the dry run and after it. */
  reviewWrites: object[];
  writes: object[];
}

export async function productAt(context, program: string, site: Site) {
  const { namespace, username, kubeconfig } = site;
  const cluster = await clusterFor(context, { kubeconfig });
  const { commit, journal } = journalled(cluster, namespace);
  const helm = { program, trusted: true };
  const target = { cluster, helm, name: RELEASE, namespace };

  async function recording(work) {
    const requests = recordRequests({ username });
    const result = await work().then(
      (value) => ({ value }),
      (error) => ({ error }),
    );
    return { ...result, writes: (await requests()).filter(isWrite) };
  }

  async function run(planning, origin = 'call'): Promise<Run> {
    const review = await recording(async () => {
      const plan = await planning();
      await commit(plan, { origin, dryRun: true });
      return plan;
    });
    const { value: plan, writes: reviewWrites } = review;
    if (!plan)
      return {
        ...{ error: review.error, reviewWrites },
        ...{ listed: [], outcomes: [], releaseOutcomes: 0, writes: [] },
      };
    const listed = deletedBy(plan).map(({ ref }) => keyOf(ref));
    const { value, error, writes } = await recording(() => commit(plan, { origin }));
    const all = value ?? error.outcomes ?? [];
    return {
      ...{ error, listed, reviewWrites, writes },
      changeId: all.find((each) => each.changeId)?.changeId,
      outcomes: all
        .filter(({ ref }) => !isRelease(ref))
        .map(({ ref, action }) => ({ key: keyOf(ref), action })),
      releaseOutcomes: all.filter(({ ref }) => isRelease(ref)).length,
    };
  }

  return {
    upgrade: (options) => run(() => planUpgrade(target, options, signal)),
    rollback: (options) => run(() => planReleaseRollback(target, options, signal)),
    uninstall: () => run(() => planUninstall(target, {}, signal)),
    undo: (changeId, options) =>
      run(async () => {
        const past = await recall(journal, await requireEntry(journal, changeId), cluster);
        return planUndoOfCommit(cluster, past, { ...options, helm }, signal);
      }, 'undo'),
  };
}
