import type { Cluster } from '../cluster';
import { dryRunPlan } from '../commit';
import { differences, isStatus, unmetFields } from '../fields';
import type { ResolvedManifest } from '../manifest';
import type { KubeObject, OpsError } from '../model';
import { changesOf, ignoredIn, planApply, sentObject } from '../plan';
import { schemaOf, shapeFrom } from '../schema';
import { addedFields, hasFieldsByHand, type AddedField } from './added';
import { driftFields, type DriftField } from './fields';

/** How one manifest stands to its cluster. */
export interface Drift {
  /** Null if the object is not on the cluster. Its Secret values are not masked. */
  readonly live: KubeObject | null;
  readonly fields: readonly DriftField[];
  readonly added: readonly AddedField[];
  /** Why the server gave no dry run, so that the manifest was compared locally. */
  readonly refusal?: OpsError;
}

const ABSENT: Drift = { live: null, fields: [], added: [] };

/**
 * Compares an object with the server's dry run of applying it, which settles defaults and quantities.
 * `listed` spares it a read, unless the object has changed since.
 */
export async function checkDrift(
  cluster: Cluster,
  manifest: ResolvedManifest,
  signal: AbortSignal,
  listed?: KubeObject | null,
): Promise<Drift> {
  const options = { forceConflicts: true, live: listed === undefined ? undefined : [listed] };
  const plan = await planApply(cluster, [manifest], options, signal);
  const [change] = changesOf(plan);
  if (change?.type !== 'apply' || !change.before) return ABSENT;
  const [attempt] = await dryRunPlan(plan, { signal });
  const refusal = attempt && 'error' in attempt ? attempt.error : undefined;
  // An overloaded server or a webhook that is down has given no verdict on the manifest.
  if (refusal && refusal.code !== 'Forbidden' && refusal.code !== 'Rejected') throw refusal;
  const result = attempt && 'result' in attempt ? attempt.result : undefined;
  // A dry run keeps the resource version.
  if (listed && listed.metadata.resourceVersion !== result?.object?.metadata.resourceVersion)
    return checkDrift(cluster, manifest, signal);
  const live = result ? result.before : change.before;
  if (!live) return ABSENT;
  if (result?.action === 'unchanged' && !hasFieldsByHand(live))
    return { live, fields: [], added: [] };

  const applied = result?.object;
  const schema = await schemaOf(cluster, live, signal);
  const shape = shapeFrom(schema, live, applied ?? live);
  const found = applied
    ? differences(live, applied, shape)
    : unmetFields(live, sentObject(change, live), shape);
  // A status is the manifest's business only if it is sent, as it is for a kind without the subresource.
  const own = found.filter((each) => !isStatus(each) || 'status' in change.object);
  const written = manifest.object;
  const fields = result?.action === 'unchanged' ? [] : driftFields(own, live, written, shape);
  const settled = [...fields.map(({ steps }) => steps), ...ignoredIn(change, live)];
  return { live, fields, added: addedFields({ live, written, schema, settled }), refusal };
}
