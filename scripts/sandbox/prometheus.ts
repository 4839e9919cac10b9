// Debian's Prometheus in a pod of the sandbox, with made-up history.
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { output } from '../machine/processes';
import { unpackDebianPackage } from '../machine/programs';
import { IMAGES } from './layout';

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
  const cpu: string[] = [];
  const memory: string[] = [];
  for (const { labels, from, until = 0, cores, bytes } of history) {
    const pairs = Object.entries(labels)
      .map(([name, value]) => `${name}="${value}"`)
      .join();
    for (let ago = from, total = 0; ago >= until; ago -= SCRAPE_SECONDS) {
      total += cores(ago) * SCRAPE_SECONDS;
      cpu.push(`container_cpu_usage_seconds_total{${pairs}} ${total} ${now - ago}`);
      memory.push(`container_memory_working_set_bytes{${pairs}} ${bytes(ago)} ${now - ago}`);
    }
  }
  return [...cpu, ...memory, '# EOF\n'].join('\n');
}

/** The containers and volumes of a pod that serves on port 9090. `data` is an empty folder. */
export async function prometheusSpec(data: string, history: PastUsage[], prefix = '') {
  const programs = await unpackDebianPackage('prometheus');
  await writeFile(join(data, 'history.txt'), openMetrics(history));
  await writeFile(join(data, 'config.yaml'), '');
  const backfill = ['tsdb', 'create-blocks-from', '--max-block-duration=486h', 'openmetrics'];
  await output(join(programs, 'promtool'), [...backfill, 'history.txt', 'blocks'], data);
  const libraries = ['lib', 'lib64'].filter((folder) => existsSync(`/${folder}`));
  const mounts = Object.entries({
    programs,
    data,
    ...Object.fromEntries([...libraries, 'usr'].map((folder) => [folder, `/${folder}`])),
  });
  const server = {
    name: 'main',
    image: IMAGES[0],
    imagePullPolicy: 'Never',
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
  return { containers: [server], volumes };
}
