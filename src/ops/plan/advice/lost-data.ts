import { listAs, metadataView, type Cluster } from '../../cluster';
import { describeRef, listSome, PVC, type Notice } from '../../model';
import { ifReadable } from '../optional';
import { changesOf, deletedBy, type Deletion } from '../plan';
import { lostVolumeNotices, deletesItsPvcs } from '../pruning';
import { isRecreation } from '../recreate';
import type { Adviser } from './adviser';

/** The volumes that go though nobody has named them. */
export const lostData: Adviser = {
  isForReview: true,
  async notices(plan, signal) {
    const deleted = deletedBy(plan);
    // A hook's change says so itself.
    const unnamed = plan.orphans ? deleted.filter(({ isReplaced }) => !isReplaced) : [];
    const orphaning = changesOf(plan).some(
      (each) => each.type === 'delete' && each.propagationPolicy === 'Orphan',
    );
    const recreated = new Set(
      changesOf(plan)
        .filter(isRecreation)
        .map(({ before }) => before),
    );
    const sets = orphaning
      ? []
      : deleted.filter(({ object }) => deletesItsPvcs(object) && !recreated.has(object));
    return [
      ...unnamed.flatMap(({ ref }) => lostVolumeNotices(ref)),
      ...(await Promise.all(sets.map((set) => lostPvcsNotice(plan.cluster, set, signal)))),
    ];
  },
};

async function lostPvcsNotice(
  cluster: Cluster,
  { ref, object }: Deletion,
  signal: AbortSignal,
): Promise<Notice> {
  const selection = { type: PVC, namespace: ref.namespace };
  const pvcs = (await ifReadable(listAs(metadataView, cluster, selection, signal))) ?? [];
  const names = pvcs
    .filter(({ metadata }) =>
      metadata.ownerReferences?.some(({ uid }) => uid === object.metadata.uid),
    )
    .map(({ metadata }) => metadata.name);
  const listed = names.length > 0 ? `: ${listSome(names)}` : '';
  const message = `Deleting ${describeRef(ref)} also deletes its PVCs and their data${listed}.`;
  return { code: 'ContentsDeleted', ref, message };
}
