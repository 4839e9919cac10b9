import { getObjects, type Cluster } from '../../cluster';
import { describeRef, OpsError, type KubeObject, type Notice, type Ref } from '../../model';
import { groupByApplyOrder, withNeeds } from '../apply/order';
import { stagesFor } from '../apply/prerequisites';
import type { CreateChange, ReplaceChange } from '../change';
import type { Plan } from '../plan';
import { writeStage } from '../stage';
import { keepAssigned } from './assigned';
import { withHashedName } from './hash';
import { describeAll } from '../titles';

/** An object, and where it goes. */
export interface Placed {
  readonly ref: Ref;
  readonly object: KubeObject;
  readonly notices?: readonly Notice[];
}

export interface NamingOptions {
  readonly appendHash?: boolean;
}

export function planCreate(
  cluster: Cluster,
  objects: readonly Placed[],
  options: NamingOptions = {},
): Plan {
  const changes = withNeeds(
    named(objects, options).map(({ ref, object, notices }): CreateChange => {
      // A copy of a live object has these, and the server refuses a new object that does.
      const { resourceVersion, uid, managedFields, ...metadata } = object.metadata;
      return { type: 'create', ref, before: null, object: { ...object, metadata }, notices };
    }),
  );
  return {
    cluster,
    verb: 'create',
    title: `Create ${describeAll(changes.map(({ ref }) => ref))}`,
    stages: stagesFor(groupByApplyOrder(changes)),
  };
}

/** A manifest that has a `resourceVersion` replaces only that version. Any other replaces the latest. */
export async function planReplace(
  cluster: Cluster,
  objects: readonly Placed[],
  options: NamingOptions,
  signal: AbortSignal,
): Promise<Plan> {
  const batch = named(objects, options);
  const unnamed = batch.find(({ ref }) => !ref.name);
  if (unnamed)
    throw new OpsError(
      'InvalidManifest',
      `A ${unnamed.ref.kind} with generateName and no name can only be created.`,
    );
  const refs = batch.map(({ ref }) => ref);
  const live = await getObjects(cluster, refs, signal);
  const changes = batch.map(({ ref, object, notices }, index): ReplaceChange => {
    const before = live[index];
    if (!before) {
      throw new OpsError(
        'NotFound',
        `${describeRef(ref)} does not exist on ${cluster.alias}, so nothing was replaced.`,
        {
          cluster: cluster.alias,
          ref,
          hint: 'Create it, or use apply.',
        },
      );
    }
    return {
      type: 'replace',
      ref,
      before,
      object: replacementOver(before, object),
      rebase: object.metadata.resourceVersion ? undefined : { type: 'replace', object },
      notices,
    };
  });
  return {
    cluster,
    verb: 'replace',
    title: `Replace ${describeAll(refs)}`,
    stages: groupByApplyOrder(changes).map(writeStage),
  };
}

export function replacementOver(live: KubeObject, object: KubeObject): KubeObject {
  const kept = keepAssigned(object, live);
  const resourceVersion = object.metadata.resourceVersion ?? live.metadata.resourceVersion;
  return { ...kept, metadata: { ...kept.metadata, resourceVersion } };
}

function named(objects: readonly Placed[], { appendHash }: NamingOptions): readonly Placed[] {
  if (objects.length === 0) throw new OpsError('InvalidManifest', 'The input contains no objects.');
  if (!appendHash) return objects;
  return objects.map((placed) => {
    const object = withHashedName(placed.object);
    return { ...placed, object, ref: { ...placed.ref, name: object.metadata.name || '' } };
  });
}
