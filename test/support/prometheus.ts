// Debian's Prometheus in a pod of the sandbox, with days of made-up history.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { output } from '../../scripts/machine/processes';
import { unpackDebianPackage } from '../../scripts/machine/programs';
import { tempFolder } from './files';
import { container, pod, service } from './manifests';
import type { TestNamespace } from './namespaces';

export const HOUR = 3600;
export const DAY = 24 * HOUR;
export const MI = 2 ** 20;
const SCRAPE_SECONDS = 60;

/** What cAdvisor says of one container. Times are in seconds before now. */
export interface PastUsage {
  labels: Record<string, string>;
  from: number;
  until?: number;
  cores: (ago: number) => number;
  bytes: (ago: number) => number;
}

function openMetrics(history: PastUsage[]): string {
  const now = Math.floor(Date.now() / 1000);
  const [cpu, memory] = [[], []] as string[][];
  for (const { labels, from, until = 0, cores, bytes } of history) {
    const pairs = Object.entries(labels).map(([name, value]) => `${name}="${value}"`);
    for (let ago = from, total = 0; ago >= until; ago -= SCRAPE_SECONDS) {
      total += cores(ago) * SCRAPE_SECONDS;
      cpu.push(`container_cpu_usage_seconds_total{${pairs}} ${total} ${now - ago}`);
      memory.push(`container_memory_working_set_bytes{${pairs}} ${bytes(ago)} ${now - ago}`);
    }
  }
  return [...cpu, ...memory, '# EOF\n'].join('\n');
}

/** Starts a pod and a Service of each name, with port 9090. The series count as current for five minutes. */
export async function startPrometheus(
  { kubectl }: TestNamespace,
  servers: Record<string, { history: PastUsage[]; labels?: object; prefix?: string }>,
): Promise<void> {
  const programs = await unpackDebianPackage('prometheus');
  const starting = Object.entries(servers).map(async ([name, { history, labels, prefix = '' }]) => {
    const data = tempFolder({ 'history.txt': openMetrics(history), 'config.yaml': '' });
    const backfill = ['tsdb', 'create-blocks-from', '--max-block-duration=486h', 'openmetrics'];
    await output(join(programs, 'promtool'), [...backfill, 'history.txt', 'blocks'], data);
    const libraries = ['lib', 'lib64'].filter((folder) => existsSync(`/${folder}`));
    const mounts = Object.entries({
      programs,
      data,
      ...Object.fromEntries([...libraries, 'usr'].map((folder) => [folder, `/${folder}`])),
    });
    const server = {
      ...container('main'),
      command: [
        '/programs/prometheus',
        '--config.file=/data/config.yaml',
        '--storage.tsdb.path=/data/blocks',
        `--web.route-prefix=${prefix}/`,
      ],
      readinessProbe: { httpGet: { port: 9090, path: `${prefix}/-/ready` }, periodSeconds: 1 },
      volumeMounts: mounts.map(([name]) => ({
        name,
        mountPath: `/${name}`,
        readOnly: name !== 'data',
      })),
    };
    const volumes = mounts.map(([name, path]) => ({ name, hostPath: { path } }));
    await kubectl.create([
      { ...service(name, { ports: [{ name: 'web', port: 9090 }] }), metadata: { name, labels } },
      pod(name, { spec: { containers: [server], volumes } }),
    ]);
    await kubectl.ready(`pod/${name}`);
    await kubectl('wait', `endpoints/${name}`, '--for=jsonpath={.subsets[0].addresses[0].ip}');
  });
  await Promise.all(starting);
}
