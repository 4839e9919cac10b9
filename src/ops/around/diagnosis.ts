import { getObject, lookUpOnce, type Cluster } from '../cluster';
import { diagnose, type Diagnosis } from '../health';
import type { Ref } from '../model';
import { changesBefore } from './latest-changes';
import type { ObjectWrite } from './writes';

export interface TracedDiagnosis extends Diagnosis {
  /** What was changed last before the trouble began, newest first. It need not be the cause. */
  readonly changes: readonly ObjectWrite[];
}

export async function diagnoseAndTrace(
  cluster: Cluster,
  ref: Ref,
  signal: AbortSignal,
): Promise<TracedDiagnosis> {
  return traced(cluster, ref, await diagnose(cluster, ref, signal), signal);
}

export async function traced(
  cluster: Cluster,
  ref: Ref,
  diagnosis: Diagnosis,
  signal: AbortSignal,
): Promise<TracedDiagnosis> {
  const object = diagnosis.findings.length > 0 && (await getObject(cluster, ref, signal));
  if (!object) return { ...diagnosis, changes: [] };
  const [since] = diagnosis.findings
    .flatMap((finding) => finding.since ?? [])
    .sort()
    .reverse();
  const { found } = await lookUpOnce(cluster, signal, (lookup) =>
    changesBefore(object, since, lookup),
  );
  return { ...diagnosis, changes: found };
}
