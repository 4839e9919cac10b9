import { createContext, Script, type Context } from 'node:vm';

/** A pattern that needs longer is trying exponentially many ways to match. */
export const PATTERN_SECONDS = 1;

let runner: { readonly script: Script; readonly context: Context } | undefined;

/**
 * Runs code that never yields, such as a regular expression, and calls `late` if it had to be
 * stopped. `node:vm` is the one way to do that. It is no sandbox, and runs only our code.
 */
export function withinSeconds<T>(seconds: number, work: () => T, late: () => T): T {
  const { script, context } = (runner ??= {
    script: new Script('work()'),
    context: createContext(),
  });
  context.work = work;
  try {
    return script.runInContext(context, { timeout: seconds * 1000 }) as T;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return late();
    throw error;
  } finally {
    context.work = undefined;
  }
}
