import { describeRef, type Cluster, type Plan, type Ref } from '../../ops';
import {
  performOne,
  type Call,
  type PerformOptions,
  type Target,
  type WriteOptions,
} from '../framework';

/** The body of a command that needs nothing but its target. */
export function oneStep(
  planner: (cluster: Cluster, ref: Ref, signal: AbortSignal) => Promise<Plan>,
  { follow }: Pick<PerformOptions, 'follow'> = {},
) {
  return async (
    { target: { cluster, ref }, options }: { target: Target; options: WriteOptions },
    call: Call,
  ) => {
    const plan = await call.work(`Reading ${describeRef(ref)}`, (signal) =>
      planner(cluster, ref, signal),
    );
    const review = plan.warnings?.length
      ? ({ by: 'dialog', action: call.title } as const)
      : undefined;
    return performOne(call, plan, { ...options, follow, review });
  };
}
