import { accessContainer, followLogs, POD } from '../../src/ops';
import { signal } from './ops';
import { policyThat } from './policy';

export const policy = policyThat(async () => true);

export function podRef(namespace, name) {
  return { cluster: 'default', ...POD, namespace, name };
}

export async function entryOf(cluster, ref, container = undefined) {
  return accessContainer(await policy.permit(cluster, 'exec', ref, signal), container, signal);
}

/** Follows logs until the test ends. `seen` gives lines without their time, and marks as `[text]`. */
export function recordLogs({ onTestFinished }, cluster, subject, window = {}) {
  const stop = new AbortController();
  const sources = new Map();
  const entries = [];
  let job;
  const sink = async (event) => {
    if (event.type === 'pods') job = event.job;
    if (event.type === 'recording') for (const each of event.events) void sink(each);
    if (event.type === 'source')
      sources.set(event.source.id, { ...event.source, state: event.state });
    if (event.type === 'mark') entries.push({ id: event.source, text: `[${event.text}]` });
    if (event.type !== 'lines') return;
    for (const line of event.lines)
      entries.push({ id: event.source, text: line.replace(/^\S+ /, '') });
  };
  const done = followLogs(cluster, subject, window, sink, stop.signal);
  const close = () => (stop.abort(), done);
  onTestFinished(close);
  return {
    close,
    job: () => job,
    sources: () => [...sources.values()],
    seen: (name = undefined) =>
      entries
        .filter(
          ({ id }) => !name || [sources.get(id).pod, sources.get(id).container].includes(name),
        )
        .map(({ text }) => text),
  };
}

/** Gives what the process has written so far. */
export function screenOf(process) {
  let text = '';
  process.stdout
    .setEncoding('utf8')
    .on('data', (more) => (text += more))
    .resume();
  return () => text;
}
