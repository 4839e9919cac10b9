import { readFileSync, writeFileSync } from 'node:fs';

/** A process's resident memory in MB, now and at its highest. Both are 0 once it has ended. */
export function residentMemory(pid: number | undefined): { now: number; peak: number } {
  let status = '';
  try {
    status = readFileSync(`/proc/${pid ?? 0}/status`, 'utf8');
  } catch {
    // It has ended.
  }
  const megabytes = (field: string) =>
    (Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1] ?? 0) * 1024) / 1e6;
  return { now: megabytes('VmRSS'), peak: megabytes('VmHWM') };
}

export function resetPeakMemory(pid: number): void {
  writeFileSync(`/proc/${pid}/clear_refs`, '5');
}
