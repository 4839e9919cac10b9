import { retry } from '../../scripts/machine/processes';

/** Repeats `check` until it neither throws nor returns `false`, and gives its result. */
export function eventually<T>(check: () => T | Promise<T>, seconds = 60): Promise<T> {
  return retry(async () => {
    const result = await check();
    if (result === false) throw new Error(`Still false after ${seconds} s: ${check}`);
    return result;
  }, seconds);
}
