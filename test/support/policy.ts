import { cancelled, Policy } from '../../src/ops';

/** A policy whose reviewer takes the first way forward if `approves` says so. */
export function policyThat(approves: () => Promise<boolean>) {
  const answer = async (value) => ((await approves()) ? value : Promise.reject(cancelled()));
  return new Policy({
    prepare: (_plan, read) => read(new AbortController().signal),
    choose: ({ actions }) => answer(actions[0]),
    allow: () => answer(undefined),
  });
}
