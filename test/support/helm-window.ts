// A program that stands for an editor's window: it upgrades a release, and is killed meanwhile.
import { Clusters, Committer, Journal, planUpgrade } from '../../src/ops';
import { connect } from './connect';
import { policyThat } from './policy';

const [folder, kubeconfig, program, namespace, chart] = process.argv.slice(2);
const { signal } = new AbortController();
const journal = new Journal(folder, () => ({ enabled: true, maxDays: 30, maxMegabytes: 100 }));

async function upgrade() {
  const cluster = await new Clusters(connect({ kubeconfig })).open('default');
  const target = { cluster, helm: { program, trusted: true }, name: 'notes', namespace };
  const committer = new Committer(
    policyThat(async () => true),
    journal,
  );
  await committer.commit(await planUpgrade(target, { chart }, signal), { origin: 'call', signal });
}

void upgrade();
