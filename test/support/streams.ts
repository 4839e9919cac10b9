import { Clusters, enter, followLogs, POD, Policy } from '../../src/ops';
import { adminKubeconfig } from './cluster';
import { connect } from './connect';
import { startRelay } from './relay';

export const never = new AbortController().signal;
export const policy = new Policy(async () => true);

export function podRef(namespace, name) {
  return { cluster: 'default', ...POD, namespace, name };
}

/** A cluster that is closed when the test ends. */
export async function clusterFor({ onTestFinished }, settings = {}) {
  const connections = connect({ kubeconfig: adminKubeconfig(), ...settings });
  onTestFinished(() => connections.dispose());
  return new Clusters(connections).open('default');
}

export async function relayedClusterFor(context) {
  const relay = await startRelay();
  context.onTestFinished(() => relay.close());
  return { relay, cluster: await clusterFor(context, { kubeconfig: relay.kubeconfig }) };
}

export async function entryOf(cluster, ref, container = undefined) {
  return enter(await policy.permit(cluster, 'exec', ref, never), container, never);
}

/** Follows logs until the test ends. `seen` gives lines without their time, and marks as `[text]`. */
export function recordLogs({ onTestFinished }, cluster, subject, window = {}) {
  const stop = new AbortController();
  const sources = new Map();
  const entries = [];
  const sink = async (event) => {
    if (event.type === 'source')
      sources.set(event.source.id, { ...event.source, state: event.state });
    if (event.type === 'mark') entries.push({ id: event.source, text: `[${event.text}]` });
    if (event.type !== 'lines') return;
    for (const line of event.text.split('\n'))
      entries.push({ id: event.source, text: line.replace(/^\S+ /, '') });
  };
  const done = followLogs(cluster, subject, window, sink, stop.signal);
  const close = () => (stop.abort(), done);
  onTestFinished(close);
  return {
    close,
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
