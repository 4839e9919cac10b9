import { withPruning } from './application';
import { withPlanNotices, type Orphan, type Plan, type PlanInputs } from './plan';
import {
  planDeletions,
  planReleaseRollback,
  planUninstall,
  planUpgrade,
  type ReleaseRequest,
} from './releases';

/**
 * Makes a plan anew from its inputs, under the same title. With `ticked` it prunes just those, as far
 * as they may be, and keeps the rest of what was reviewed. Without, helm's dry run is repeated too.
 */
export async function replan(
  plan: Plan,
  { ticked }: { readonly ticked?: readonly Orphan[] },
  signal: AbortSignal,
): Promise<Plan> {
  if (!plan.madeFrom) return plan;
  const { inputs, notices = [] } = plan.madeFrom;
  return { ...withPlanNotices(await planFrom(inputs, ticked, signal), notices), title: plan.title };
}

function planFrom(inputs: PlanInputs, ticked: readonly Orphan[] | undefined, signal: AbortSignal) {
  switch (inputs.type) {
    case 'application':
      return withPruning({ ...inputs, ticked: ticked ?? inputs.ticked }, signal);
    case 'release': {
      const { request } = inputs;
      if (!ticked) return planRelease(request, signal);
      const options = { ...request.options, ticked };
      return planDeletions({ ...inputs, request: { ...request, options } }, signal);
    }
  }
}

function planRelease(request: ReleaseRequest, signal: AbortSignal): Promise<Plan> {
  switch (request.action) {
    case 'upgrade':
      return planUpgrade(request.target, request.options, signal);
    case 'rollback':
      return planReleaseRollback(request.target, request.options, signal);
    case 'uninstall':
      return planUninstall(request.target, request.options, signal);
  }
}
