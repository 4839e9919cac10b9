// A program can print a secret with nothing around it that gives it away. Only its value does.
import { getObject, type Cluster } from '../cluster';
import type { Diagnosis, Finding } from '../health';
import {
  groupBy,
  hiderOf,
  isSecret,
  maskCredentials,
  POD,
  qualifiedName,
  SECRET,
  secretValuesOf,
  tolerating,
  type Ref,
} from '../model';
import { referencesOf } from '../relations';

export interface PodSecrets {
  /** Those of the Secrets that the pod uses, and the credentials in its own spec. */
  readonly values: readonly string[];
  /** False if the pod is gone, or it or one of its Secrets may not be read. */
  readonly isComplete: boolean;
}

export async function secretsOfPod(
  cluster: Cluster,
  { namespace, name }: Pick<Ref, 'namespace' | 'name'>,
  signal: AbortSignal,
): Promise<PodSecrets> {
  const unlessForbidden = tolerating('Forbidden');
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

/** What the kubelet itself says of a probe over the network. */
const NO_OUTPUT = /^(HTTP probe failed with statuscode: \d+$|Get "https?:|dial tcp )/;
const MOST_PODS_READ = 20;

export const LEFT_OUT = '(its output is left out, as it may hold a secret)';

export interface PodOutput {
  /** Without it, no secret is known. */
  readonly pod?: Pick<Ref, 'namespace' | 'name'>;
  readonly output: string;
}

/** What may be shown of each. The output of a pod whose secrets are not all known is left out. */
export async function maskedOutputs<T extends PodOutput>(
  cluster: Cluster,
  quotes: readonly T[],
  signal: AbortSignal,
): Promise<Map<T, string>> {
  const byPod = [...groupBy(quotes, ({ pod }) => pod && qualifiedName(pod)).values()];
  const shown = byPod.map(async (all, index) => {
    const [{ pod }] = all;
    const secrets =
      pod && index < MOST_PODS_READ ? await secretsOfPod(cluster, pod, signal) : undefined;
    return all.map((quote) => {
      const masked = maskCredentials(quote.output);
      const isSafe = secrets?.isComplete === true || NO_OUTPUT.test(quote.output);
      return [quote, isSafe ? hiderOf(secrets?.values ?? [], [masked])(masked) : LEFT_OUT] as const;
    });
  });
  return new Map((await Promise.all(shown)).flat());
}
