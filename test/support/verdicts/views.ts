// What each view says of one object, read as the editor reads it.
import { reportDescription, reportDiagnosis } from '../../../src/ops';

const HEALTH_LINE = /^Health: +(\w+): (.*(?:\n {2,}.*)*)/m;

/** Opens Describe or the diagnosis. `health()` is what its text says now. */
export function openReport(report, cluster, ref) {
  const stop = new AbortController();
  let text = '';
  const options = { signal: stop.signal, show: (shown) => (text = shown), onDiagnosis() {} };
  report(cluster, ref, options).catch(() => {});
  return {
    text: () => text,
    health() {
      const [, word, reason] = HEALTH_LINE.exec(text) ?? [];
      return { state: word === 'complete' ? 'ready' : word, reason: reason?.replace(/\s+/g, ' ') };
    },
    dispose: () => stop.abort(),
  };
}

export const REPORTS = { Describe: reportDescription, 'the diagnosis': reportDiagnosis };
