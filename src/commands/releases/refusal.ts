import { ApplyProblems } from '../../editor/manifests/problems';
import { isChart, toOpsError } from '../../ops';
import type { Call } from '../framework';

/** For a person, what the server refuses in a chart's dry run goes to Problems, in place of what it refused before. */
export async function showingRefusal<T>(
  call: Call,
  source: string | undefined,
  planning: Promise<T>,
): Promise<T> {
  if (!call.interactive || !source || !isChart(source)) return planning;
  const problems = call.services.use(ApplyProblems);
  problems.clearFolder(source);
  return planning.catch(async (thrown: unknown) => {
    const error = toOpsError(thrown);
    if (error.ref) await problems.reportError(error);
    throw thrown;
  });
}
