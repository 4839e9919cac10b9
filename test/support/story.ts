import { test, type TestContext } from 'vitest';

type Step = (context: TestContext) => Promise<void>;

/** A step that runs first takes all those before it too. */
const LONGEST_STORY_MS = 400_000;

/**
 * Gives a `test` for steps that build on each other. Each is taken once, after any earlier one that is
 * still to take, so that it can run alone or first. A test outside the story that needs a step awaits
 * what that step's declaration returns.
 */
export function story(beforeEachStep?: () => Promise<unknown>) {
  let latest: Step | undefined;
  return (name: string, body: Step): Step => {
    const earlier = latest;
    let taken: Promise<void> | undefined;
    const take: Step = async (context) => {
      await earlier?.(context);
      await beforeEachStep?.();
      await body(context);
    };
    latest = (context) => (taken ??= take(context));
    test(name, latest, LONGEST_STORY_MS);
    return latest;
  };
}
