import { PatchStrategy } from '@kubernetes/client-node/dist/patch.js';
import { definedVersion, getObject, objectPath, type Address, type Cluster } from '../cluster';
import { FIELD_MANAGER, withValueAt, type KubeObject, type Ref, type Scale } from '../model';
import type { Change, ScaleChange } from '../plan';
import { pinnedTo, refuseIfRecreated, resultOf, write, type Execution, type Result } from './write';

export async function executeScale(
  { ref, before, replicas }: ScaleChange,
  execution: Execution,
): Promise<Result> {
  const { cluster, signal, dryRun } = execution;
  // Scaling from 0 to 0 makes the server list the count's manager twice, each time with a part of its
  // fields, and anyone's next write drops one of the parts. So that request is only tried.
  const staysAtZero = replicas === 0 && (await isAtZero(cluster, ref, signal));
  const written = await write(
    { ...execution, dryRun: dryRun || staysAtZero },
    {
      method: 'PATCH',
      path: await objectPath(cluster, ref, signal, 'scale'),
      query: { fieldManager: FIELD_MANAGER },
      headers: { 'content-type': PatchStrategy.MergePatch },
      body: pinnedTo(before, { spec: { replicas } }),
    },
  ).catch(async (error: unknown) => {
    await refuseIfRecreated(error, { ref, before }, execution);
    throw error;
  });
  const object = await scaledObject({ ref, before }, replicas, execution);
  return resultOf(staysAtZero ? object : before, { ...written, object });
}

/** The whole object, as `scale` answers with only a Scale. The write is made, so a failed read must not fail it. */
export async function scaledObject(
  { ref, before }: Pick<Change, 'ref' | 'before'>,
  replicas: number,
  { cluster, signal, dryRun }: Execution,
): Promise<KubeObject> {
  const live = dryRun ? null : await getObject(cluster, ref, signal).catch(() => null);
  return (
    live ?? (withValueAt(before, await replicasPath(cluster, ref, signal), replicas) as KubeObject)
  );
}

async function isAtZero(cluster: Cluster, address: Address<Scale>, signal: AbortSignal) {
  const scale = await getObject(cluster, address, signal, 'scale').catch(() => null);
  return scale !== null && !scale.spec?.replicas;
}

/** Where the kind keeps its count. A custom resource's CRD chooses that. */
async function replicasPath(cluster: Cluster, ref: Ref, signal: AbortSignal): Promise<string[]> {
  const version = await definedVersion(cluster, ref, signal);
  return (version?.subresources?.scale?.specReplicasPath ?? '.spec.replicas').split('.').slice(1);
}
