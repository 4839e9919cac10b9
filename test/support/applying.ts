import { readInput, inlineSourcesOf } from '../../src/ops';
import { resolveManifests } from '../../src/ops/manifest';
import { planApply } from '../../src/ops/plan';
import { committer, signal } from './ops';

/** Applies objects or text to a namespace, and gives the outcomes. */
export async function applyIn(cluster, namespace: string, manifest, options = {}) {
  const manifests = await readInput({ texts: inlineSourcesOf(manifest) }, signal);
  const resolved = await resolveManifests(cluster, manifests, { namespace }, signal);
  const plan = await planApply(cluster, resolved, options, signal);
  return committer.commit(plan, { origin: 'call', signal, ...options });
}
