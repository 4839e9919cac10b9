import { warnOfPods } from '../../editor/health/pod-warnings';
import { ApplyProblems } from '../../editor/manifests/problems';
import { comparisonsOf, showDiff } from '../../editor/review/diffs';
import { tally } from '../../editor/review/wording';
import { announce, notify } from '../../editor/ui/notify';
import { labelOf } from '../../editor/ui/text';
import {
  changesOf,
  describeAll,
  listSome,
  messagesOf,
  previewDiff,
  type Outcome,
  type Plan,
  type ResolvedManifest,
} from '../../ops';
import { flag, perform, type Call, type WriteOptions } from '../framework';

export const recreateFlag = flag(
  'recreate',
  'If an immutable field changes, delete the object and create it again. An object that holds data is never recreated.',
);

/** Commits a plan. A person first sees its diff, and finds what the server says in Problems. */
export function applyReviewed(
  call: Call,
  plan: Plan,
  objects: readonly ResolvedManifest[],
  write: WriteOptions,
): Promise<Outcome[]> {
  const problems = call.services.use(ApplyProblems);
  const onPreview = (outcomes: readonly Outcome[]) => problems.report(objects, outcomes);
  const review = {
    by: 'diff',
    action: `Apply to ${plan.cluster.alias}`,
    onPreview,
    typeNames: true,
  } as const;
  return problems.about(objects, perform(call, plan, { ...write, review, follow: true }));
}

export async function showPreview(
  call: Call,
  plan: Plan,
  objects: readonly ResolvedManifest[],
): Promise<readonly Outcome[]> {
  const { cluster } = plan;
  const problems = call.services.use(ApplyProblems);
  const outcomes = await call
    .work(`Previewing on ${cluster.alias}`, (signal) =>
      previewDiff(plan, (tried) => problems.report(objects, tried), signal),
    )
    .catch((error: unknown) => problems.rethrow(objects, error));
  const label = await labelOf(cluster);
  const comparisons = comparisonsOf(outcomes);
  const subject = describeAll(changesOf(plan).map(({ ref }) => ref));
  await showDiff(call.services, `Diff ${subject} on ${label}`, comparisons);
  announce(comparisons.length > 0 ? `${label}: ${tally(outcomes)}` : `No differences on ${label}`);
  const notices = outcomes.flatMap((outcome) => outcome.notices);
  const conflicts = notices.filter(({ code }) => code === 'Conflict');
  if (conflicts.length > 0)
    notify('warning', `Applying would conflict. ${listSome(messagesOf(conflicts), 3)}.`);
  warnOfPods(outcomes);
  return outcomes;
}
