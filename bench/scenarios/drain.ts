import { NODES } from '../../scripts/sandbox/layout';
import { figureTable, timings } from '../report';
import { expectCount, repeat, type Bench, type Scenario } from '../scenario';
import { collection, createNamespace, podSpec, setCordon } from '../tools/fixtures';

const REPLICAS = 3;

async function createWorkload({ api }: Bench, namespace: string): Promise<void> {
  const labels = { app: 'web' };
  const metadata = { name: 'web' };
  const selector = { matchLabels: labels };
  const template = { metadata: { labels }, spec: podSpec('exec sleep 86400') };
  await api.create(collection(namespace, 'replicasets'), [
    { metadata, spec: { replicas: REPLICAS, selector, template } },
  ]);
  await api.create(collection(namespace, 'poddisruptionbudgets'), [
    { metadata, spec: { selector, maxUnavailable: 1 } },
  ]);
}

/** Runs `work` once every pod is ready on `node`, and leaves them all on the other node. */
async function emptying<T>(bench: Bench, namespace: string, node: string, work: () => Promise<T>) {
  const { api, peers } = bench;
  const podsThere = async () =>
    (await api.list(`${collection(namespace, 'pods')}?fieldSelector=spec.nodeName=${node}`)).length;
  const healthy = `--for=jsonpath={.status.currentHealthy}=${REPLICAS}`;
  await peers.kubectl(['wait', '-n', namespace, 'pdb/web', healthy]);
  for (const each of NODES) await setCordon(api, each, false);
  expectCount(`pods on ${node}`, await podsThere(), REPLICAS);
  const result = await work();
  expectCount(`pods on ${node}`, await podsThere(), 0);
  return result;
}

export const drain: Scenario = async (bench) => {
  const { api, editor, peers } = bench;
  const [first = '', second = ''] = NODES;
  const namespace = await createNamespace(api);
  await setCordon(api, second, true);
  await createWorkload(bench, namespace);
  await editor.freshWindow();
  await editor.command('kubeops.listClusters', {});
  const runs = await repeat(bench.runs, async () => ({
    kubectl: await emptying(bench, namespace, first, () => peers.kubectl(['drain', first])),
    ...(await emptying(bench, namespace, second, () =>
      editor.timeCommand('drain', { name: second, timeout: 60 }),
    )),
  }));
  await setCordon(api, second, false);
  return figureTable([
    {
      what: `Drain ${REPLICAS} pods, of which the PodDisruptionBudget lets one be down`,
      ...timings(runs),
      peers: { kubectl: runs.map(({ kubectl }) => kubectl.ms) },
      target: { ratio: 0.6 },
    },
  ]);
};
