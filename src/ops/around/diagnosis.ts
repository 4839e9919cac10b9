import { getObject, sharingReads, type Cluster, type LookUp } from '../cluster';
import { readVerdict, withLogs, type Diagnosis } from '../health';
import type { KubeObject, Ref } from '../model';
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
  lookUp = sharingReads(cluster, signal),
): Promise<TracedDiagnosis> {
  const { object, verdict } = await readVerdict(cluster, ref, signal, lookUp);
  return withChanges(await withLogs(cluster, verdict, signal), object, lookUp);
}

export async function traced(
  cluster: Cluster,
  ref: Ref,
  diagnosis: Diagnosis,
  signal: AbortSignal,
): Promise<TracedDiagnosis> {
  const object = diagnosis.findings.length > 0 ? await getObject(cluster, ref, signal) : null;
  return withChanges(diagnosis, object, sharingReads(cluster, signal));
}

async function withChanges(
  diagnosis: Diagnosis,
  object: KubeObject | null,
  lookUp: LookUp,
): Promise<TracedDiagnosis> {
  if (!object || diagnosis.findings.length === 0) return { ...diagnosis, changes: [] };
  const [since] = diagnosis.findings
    .flatMap((finding) => finding.since ?? [])
    .sort()
    .reverse();
  const { found } = await lookUp((lookup) => changesBefore(object, since, lookup));
  return { ...diagnosis, changes: found };
}
