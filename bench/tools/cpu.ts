import { readdirSync, readFileSync } from 'node:fs';

const MS_PER_TICK = 10;

function readProcess(pid: string) {
  try {
    const [, name = '', rest = ''] =
      /\((.*)\) (.*)/.exec(readFileSync(`/proc/${pid}/stat`, 'utf8')) ?? [];
    const [user = 0, system = 0] = rest.split(' ').slice(11, 13).map(Number);
    return [{ pid: Number(pid), name, ms: (user + system) * MS_PER_TICK }];
  } catch {
    // It has ended.
    return [];
  }
}

function readProcesses() {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap(readProcess);
}

/** Starts to count CPU time. The function that it gives says who has used how many milliseconds. */
export function countCpu(hostPid: number) {
  const before = new Map(readProcesses().map(({ pid, ms }) => [pid, ms]));
  return () => {
    const used = { cluster: 0, host: 0, browser: 0 };
    for (const { pid, name, ms } of readProcesses()) {
      const since = ms - (before.get(pid) ?? 0);
      if (pid === hostPid) used.host += since;
      else if (/^(kube-|kubelet|etcd|containerd)/.test(name)) used.cluster += since;
      else if (name.startsWith('chrom')) used.browser += since;
    }
    return used;
  };
}
