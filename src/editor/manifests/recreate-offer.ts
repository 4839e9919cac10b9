import { toOpsError, type OpsError } from '../../ops';
import { offering, showError, type Actions } from '../ui/notify';
import type { Services } from '../window/services';

/** The button for an apply that was refused for an immutable field, and else none. */
export function recreateOffer({ outcomes = [] }: OpsError, recreate: () => unknown): Actions {
  return outcomes.some(({ error }) => error?.canRecreate) ? { 'Recreate…': recreate } : {};
}

/** Runs an apply for a person, whose error offers to run it again with `recreate` where that would help. */
export async function offeringRecreate<T>(
  services: Services,
  apply: (more?: { readonly recreate: true }) => Promise<T>,
): Promise<T> {
  try {
    return await apply();
  } catch (thrown) {
    const error = toOpsError(thrown);
    const again = () =>
      apply({ recreate: true }).catch((failure: unknown) => showError(services, failure));
    throw offering(error, recreateOffer(error, again));
  }
}
