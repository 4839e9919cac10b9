import { requireObject, type Cluster } from '../cluster';
import { abortable, NAMESPACE, tolerating } from '../model';
import type { CoverageOptions, Unchecked } from './coverage';
import { ProblemMonitor, type ProblemReport } from './monitor';
import type { Problem } from './problem';

/** Checks once. */
export async function findProblems(
  cluster: Cluster,
  options: CoverageOptions,
  signal: AbortSignal,
): Promise<{ problems: Problem[]; unchecked: readonly Unchecked[] }> {
  await cluster.discovery.refresh(signal);
  let monitor: ProblemMonitor | undefined;
  const checked = new Promise<ProblemReport>((resolve) => {
    monitor = new ProblemMonitor(
      cluster,
      options,
      (report) => report.isChecking || resolve(report),
    );
  });
  const { problems, unchecked } = await abortable(checked, signal).finally(() =>
    monitor?.dispose(),
  );
  if (problems.length === 0 && options.namespace !== undefined)
    await refuseIfAbsent(cluster, options.namespace, signal);
  return {
    problems: problems.map(({ ref, severity, cause, reason, since, affected }) => ({
      ref,
      severity,
      cause,
      reason,
      since,
      affected,
    })),
    unchecked,
  };
}

/** A misspelt namespace lists as empty, which would pass for healthy. */
export async function refuseIfAbsent(
  cluster: Cluster,
  name: string,
  signal: AbortSignal,
): Promise<void> {
  await requireObject(cluster, { ...NAMESPACE, name }, signal).catch(tolerating('Forbidden'));
}
