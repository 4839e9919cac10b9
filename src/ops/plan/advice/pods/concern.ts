import { describeRef, type Notice, type Ref } from '../../../model';

/** One thing that a check has to say about a workload's new pods. `reason` is a clause. */
export interface Concern {
  readonly code: 'PodsCannotStart' | 'PodsMayNotStart' | 'PodsUnchecked';
  readonly reason: string;
}

export const cannotStart = (reason: string): Concern => ({ code: 'PodsCannotStart', reason });
export const mayNotStart = (reason: string): Concern => ({ code: 'PodsMayNotStart', reason });
export const unchecked = (reason: string): Concern => ({ code: 'PodsUnchecked', reason });

/** What was not checked leaves the workload unnamed, so that a review of many says it once. */
export function noticeOf(ref: Ref, { code, reason }: Concern): Notice {
  const lead = {
    PodsCannotStart: `No new pod of ${describeRef(ref)} can start`,
    PodsMayNotStart: `New pods of ${describeRef(ref)} may not start`,
    PodsUnchecked: 'Not checked for the new pods',
  }[code];
  return { code, ref, message: `${lead}: ${reason.replace(/\.$/, '')}.` };
}
