import { helperPodRemover } from '../../editor/pods/helper-pods';
import { podSetting } from '../../editor/pods/settings';
import {
  awaitRunning,
  DEFAULT_TIMEOUT_SECONDS,
  OpsError,
  type ContainerAccess,
  type Disposable,
  type HelperPodPlan,
  type Outcome,
} from '../../ops';
import { optional, performOne, text, timeLimit, type Call, type Param } from '../framework';

export const IMAGE_HINT = 'Its image is the setting kubeops.debug.image.';

const imageArg = optional(
  'image',
  text,
  "The helper pod's image. Default: the setting `kubeops.debug.image`.",
);

export const helperImage: Param<string> = {
  args: imageArg.args,
  resolve: (call) => call.given(imageArg) ?? podSetting('debug.image'),
};

export const helperTimeout = timeLimit(
  DEFAULT_TIMEOUT_SECONDS,
  'Seconds for the helper pod to start.',
);

/** A helper pod that runs. Disposing of it deletes the pod. */
export interface HelperPod extends Disposable {
  readonly outcome: Outcome;
  readonly entry: ContainerAccess;
}

interface Starting {
  /** The label of the review's button. */
  readonly action: string;
  readonly timeout: number;
  /** What to look at if its container does not start. */
  readonly hint?: string;
}

/** Reviews and creates a helper pod, and waits until its container runs. If that fails, the pod is deleted. */
export async function startHelperPod(
  call: Call,
  planned: HelperPodPlan,
  { action, timeout, hint }: Starting,
): Promise<HelperPod> {
  const { plan, ref, container } = planned;
  const review = { by: 'dialog', action } as const;
  const outcome = await performOne(call, plan, { dryRun: false, wait: false, timeout, review });
  if (!outcome) throw new OpsError('Failed', `${plan.title}: nothing was created.`);
  const remover = helperPodRemover(call.services, planned, outcome);
  const entry = { permit: call.services.policy.permitAfter(plan, ref), container };
  try {
    await call.work(`Starting ${ref.name}`, (signal, report) =>
      awaitRunning(entry, timeout, report, signal, hint),
    );
  } catch (error) {
    remover.dispose();
    throw error;
  }
  return { outcome, entry, dispose: () => void remover.dispose() };
}
