import { afterAll } from 'vitest';
import { Clusters, Committer, Policy } from '../../src/ops';
import { adminKubeconfig } from './cluster';
import { connect } from './connect';

export const signal = new AbortController().signal;
export const committer = new Committer(new Policy(async () => false));

/** Gives `open(settings)`, whose clusters close with the file. Call it outside any test. */
export function useClusters() {
  const opened = new Map();
  afterAll(() => opened.forEach(({ connections }) => connections.dispose()));
  return (settings = {}) => {
    const key = JSON.stringify(settings);
    if (!opened.has(key))
      opened.set(key, new Clusters(connect({ kubeconfig: adminKubeconfig(), ...settings })));
    return opened.get(key).open('default');
  };
}

/** Commits a plan of one change, and gives its outcome. */
export async function commitOne(plan, options = {}) {
  const [outcome] = await committer.commit(await plan, { origin: 'call', signal, ...options });
  return outcome;
}
