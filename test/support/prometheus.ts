import { unpackDebianPackage } from '../../scripts/machine/programs';
import { prometheusSpec, type PastUsage } from '../../scripts/sandbox/prometheus';
import { tempFolder } from './files';
import { pod, service } from './manifests';
import type { TestNamespace } from './namespaces';

export const HOUR = 3600;
export const DAY = 24 * HOUR;
export const MI = 2 ** 20;

/** Starts a pod and a Service of each name, with port 9090. The series count as current for five minutes. */
export async function startPrometheus(
  { kubectl }: TestNamespace,
  servers: Record<string, { history: PastUsage[]; labels?: object; prefix?: string }>,
): Promise<void> {
  // Once, before several servers need it at the same time.
  await unpackDebianPackage('prometheus');
  const starting = Object.entries(servers).map(async ([name, { history, labels, prefix }]) => {
    const spec = await prometheusSpec(tempFolder(), history, prefix);
    await kubectl.create([
      { ...service(name, { ports: [{ name: 'web', port: 9090 }] }), metadata: { name, labels } },
      pod(name, { spec }),
    ]);
    await kubectl.ready(`pod/${name}`);
    await kubectl('wait', `endpoints/${name}`, '--for=jsonpath={.subsets[0].addresses[0].ip}');
  });
  await Promise.all(starting);
}
