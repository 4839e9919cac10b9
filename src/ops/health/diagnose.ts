import { stripVTControlCharacters } from 'node:util';
import { objectPath, requireLive, requireObject, sharingReads, type Cluster } from '../cluster';
import { throwIfAborted, type KubeObject, type Ref } from '../model';
import { sentence, type Diagnosis, type Finding } from './diagnosis/finding';
import { verdictOf, type Verdict } from './verdict';

const LOG_LINES = 10;
const LOG_BYTES = 16_384;

/** Reads an object and all that its verdict needs, once. */
export async function readVerdict(
  cluster: Cluster,
  ref: Ref,
  signal: AbortSignal,
  lookUp = sharingReads(cluster, signal),
): Promise<{ object: KubeObject; verdict: Verdict }> {
  const object = await requireObject(cluster, ref, signal);
  const { found } = requireLive(await lookUp((lookup) => verdictOf(object, lookup)));
  return { object, verdict: found };
}

/** The verdict as a caller gets it, with the last lines of the logs that matter. */
export async function diagnose(
  cluster: Cluster,
  ref: Ref,
  signal: AbortSignal,
): Promise<Diagnosis> {
  const { verdict } = await readVerdict(cluster, ref, signal);
  return withLogs(cluster, verdict, signal);
}

export async function withLogs(
  cluster: Cluster,
  { health, findings, fault }: Verdict,
  signal: AbortSignal,
): Promise<Diagnosis> {
  const lead =
    health.state === 'ready' ? undefined : (fault ?? findings.find(({ isCaveat }) => !isCaveat));
  const quoting = findings.map(async (finding) => ({
    ...finding,
    evidence: [...finding.evidence, ...(await lastLogLines(cluster, finding, signal))],
  }));
  return {
    health: health.state,
    reason: lead?.message ?? sentence(health.reason),
    findings: await Promise.all(quoting),
  };
}

async function lastLogLines(cluster: Cluster, { cause, ref, logs }: Finding, signal: AbortSignal) {
  // A probe's own error message says more than the log does.
  if (!logs || cause === 'FailingProbe') return [];
  try {
    const path = await objectPath(cluster, ref, signal, 'log');
    const query = { ...logs, tailLines: LOG_LINES, limitBytes: LOG_BYTES };
    const { text } = await cluster.connection.transport.request({ path, query, signal });
    // What gives a credential away may be in the rest of a word that was cut, such as a URL's host.
    const whole = Buffer.byteLength(text) < LOG_BYTES ? text : text.replace(/(?<=\s)\S+$/, '…');
    return stripVTControlCharacters(whole)
      .split(/\r?\n/)
      .filter(Boolean)
      .map((line) => `Log: ${line}`);
  } catch {
    // The logs may be forbidden or already removed, and the finding stands without them.
    throwIfAborted(signal);
    return [];
  }
}
