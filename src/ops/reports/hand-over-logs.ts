// A program can print a secret with nothing around it that gives it away. Only its value does.
import { getObject, type Cluster } from '../cluster';
import type { Finding } from '../health';
import {
  hasCode,
  hiderOf,
  isSecret,
  maskCredentials,
  podSpecOf,
  SECRET,
  secretValuesOf,
  type KubeObject,
  type Ref,
} from '../model';
import { referencesOf } from '../relations';

const WITHHELD =
  "The evidence is left out, because the pod's Secrets could not be read to mask them.";

/** Takes the values that a pod was given as secrets out of a finding that quotes its log. */
export async function withoutPodSecrets(
  cluster: Cluster,
  finding: Finding,
  signal: AbortSignal,
): Promise<Finding> {
  if (!finding.logs) return finding;
  const values = await secretsOfPod(cluster, finding.ref, signal).catch((error: unknown) => {
    if (!hasCode(error, 'Forbidden')) throw error;
    return undefined;
  });
  const { evidence } = finding;
  return { ...finding, evidence: values ? evidence.map(hiderOf(values, evidence)) : [WITHHELD] };
}

/** Undefined if the pod is gone. */
async function secretsOfPod(
  cluster: Cluster,
  ref: Ref,
  signal: AbortSignal,
): Promise<string[] | undefined> {
  const pod = await getObject<KubeObject>(cluster, ref, signal);
  if (!pod) return undefined;
  const { containers = [], initContainers = [] } = podSpecOf(pod) ?? {};
  const env = [...initContainers, ...containers].flatMap((container) => container.env ?? []);
  const masked = maskCredentials(env);
  const literal = env.flatMap(({ value }, index) =>
    value === masked[index]?.value ? [] : (value ?? []),
  );
  const names = new Set(referencesOf(pod).flatMap(({ to }) => (isSecret(to) ? to.name : [])));
  const secrets = await Promise.all(
    [...names].map((name) =>
      getObject(cluster, { ...SECRET, namespace: ref.namespace, name }, signal),
    ),
  );
  return [...literal, ...secrets.flatMap(secretValuesOf)];
}
