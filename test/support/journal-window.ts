// A program that stands for an editor's window: it applies one batch of ConfigMaps after another
// until it is killed, and prints the id of each change.
import { Clusters, Committer, Journal } from '../../src/ops';
import { parseManifests, resolveManifests } from '../../src/ops/manifest';
import { planApply } from '../../src/ops/plan';
import { connect } from './connect';
import { policyThat } from './policy';

const [folder, kubeconfig, namespace, prefix, size] = process.argv.slice(2);
const { signal } = new AbortController();
const journal = new Journal(folder, () => ({ enabled: true, maxDays: 30, maxMegabytes: 100 }));
const committer = new Committer(
  policyThat(async () => true),
  journal,
);

async function applyForEver() {
  const cluster = await new Clusters(connect({ kubeconfig })).open('default');
  let index = 0;
  const next = () => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${prefix}-${index++}}`;
  for (;;) {
    const { manifests } = parseManifests(
      Array.from({ length: Number(size) }, next).join('\n---\n'),
    );
    const batch = await resolveManifests(cluster, manifests, { namespace }, signal);
    const plan = await planApply(cluster, batch, {}, signal);
    const [{ changeId }] = await committer.commit(plan, { origin: 'call', signal });
    process.stdout.write(`${changeId}\n`);
  }
}

void applyForEver();
