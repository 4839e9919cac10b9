// A program can print a secret with nothing around it that gives it away. Only its value does.
import { getObject, type Cluster } from '../cluster';
import type { Diagnosis, Finding } from '../health';
import {
  groupBy,
  hasCode,
  hiderOf,
  isSecret,
  maskCredentials,
  POD,
  SECRET,
  secretValuesOf,
  type Ref,
} from '../model';
import { referencesOf } from '../relations';
import type { TimelineEntry } from './timeline';

export interface PodSecrets {
  /** Those of the Secrets that the pod uses, and the credentials in its own spec. */
  readonly values: readonly string[];
  /** False if the pod is gone, or it or one of its Secrets may not be read. */
  readonly isComplete: boolean;
}

export async function secretsOfPod(
  cluster: Cluster,
  { namespace, name }: Ref,
  signal: AbortSignal,
): Promise<PodSecrets> {
  const unlessForbidden = (error: unknown) => {
    if (!hasCode(error, 'Forbidden')) throw error;
    return undefined;
  };
  const pod = await getObject(cluster, { ...POD, namespace, name }, signal).catch(unlessForbidden);
  if (!pod) return { values: [], isComplete: false };
  const { containers = [], initContainers = [], ephemeralContainers = [] } = pod.spec ?? {};
  const env = [...initContainers, ...containers, ...ephemeralContainers].flatMap(
    (container) => container.env ?? [],
  );
  const masked = maskCredentials(env);
  const literal = env.flatMap(({ value }, index) =>
    value === masked[index]?.value ? [] : (value ?? []),
  );
  const names = new Set(referencesOf(pod).flatMap(({ to }) => (isSecret(to) ? to.name : [])));
  const secrets = await Promise.all(
    [...names].map((name) =>
      getObject(cluster, { ...SECRET, namespace, name }, signal).catch(unlessForbidden),
    ),
  );
  return {
    values: [...literal, ...secrets.flatMap(secretValuesOf)],
    isComplete: !secrets.includes(undefined),
  };
}

/**
 * Takes the values that pods were given as secrets out of the findings that quote their logs.
 * `ifIncomplete` gets the evidence of a pod whose secrets are not all known, and gives what stays.
 */
export async function withoutPodSecrets<T extends Diagnosis>(
  cluster: Cluster,
  diagnosis: T,
  ifIncomplete: (evidence: string[]) => string[],
  signal: AbortSignal,
): Promise<T> {
  const findings = diagnosis.findings.map(async (finding): Promise<Finding> => {
    if (!finding.logs) return finding;
    const { values, isComplete } = await secretsOfPod(cluster, finding.ref, signal);
    // Names come first, as a Secret may hold the very word that gives another credential away.
    const masked = maskCredentials(finding.evidence);
    const evidence = masked.map(hiderOf(values, masked));
    return { ...finding, evidence: isComplete ? evidence : ifIncomplete(evidence) };
  });
  return { ...diagnosis, findings: await Promise.all(findings) };
}

/** The kubelet's events that quote what a probe or a hook printed, after their second colon. */
const WITH_OUTPUT = /^((?:Unhealthy|ProbeWarning|Failed\w+Hook): .*?: )(.+)$/s;
/** What the kubelet itself says of a probe over the network. */
const NO_OUTPUT = /^(HTTP probe failed with statuscode: \d+$|Get "https?:|dial tcp )/;
const MOST_PODS_READ = 20;

/**
 * Takes pods' secrets out of the events that quote their output, and gives a function that does so
 * for any of `entries`. The output of a pod whose secrets are not all known is left out.
 */
export async function outputMasker(
  cluster: Cluster,
  entries: readonly TimelineEntry[],
  signal: AbortSignal,
): Promise<(entry: TimelineEntry) => TimelineEntry> {
  const quotes = entries.flatMap((entry) => {
    const [, lead, output] = WITH_OUTPUT.exec(entry.summary) ?? [];
    return lead && output ? { entry, lead, output } : [];
  });
  const byPod = [...groupBy(quotes, ({ entry }) => entry.ref.name).values()];
  const summaries = byPod.map(async (all, index) => {
    const secrets =
      index < MOST_PODS_READ ? await secretsOfPod(cluster, all[0].entry.ref, signal) : undefined;
    return all.map(({ entry, lead, output }) => {
      const masked = maskCredentials(output);
      const shown =
        secrets?.isComplete === true || NO_OUTPUT.test(output)
          ? hiderOf(secrets?.values ?? [], [masked])(masked)
          : '(its output is left out, as it may hold a secret)';
      return [entry, lead + shown] as const;
    });
  });
  const summaryOf = new Map((await Promise.all(summaries)).flat());
  return (entry) => ({ ...entry, summary: summaryOf.get(entry) ?? entry.summary });
}
