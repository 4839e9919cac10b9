// What is lost with an object, and cannot be applied again.
import {
  describeRef,
  isAmong,
  KINDS_HOLDING_DATA,
  PERSISTENT_VOLUME,
  PVC,
  sameKind,
  STATEFUL_SET,
  valueAt,
  type KubeObject,
  type Notice,
  type Ref,
  type TypeRef,
} from '../../model';

/** Whether it is a StatefulSet whose PVCs are deleted with it. */
export function deletesItsPvcs(object: KubeObject): boolean {
  const inSpec = (...path: (string | number)[]) => valueAt(object, ['spec', ...path]);
  return (
    sameKind(object, STATEFUL_SET) &&
    inSpec('persistentVolumeClaimRetentionPolicy', 'whenDeleted') === 'Delete' &&
    inSpec('volumeClaimTemplates', 0) !== undefined
  );
}

/** Whether deleting it deletes data that is of one of these kinds. */
export function holdsDataOf(object: KubeObject, kinds: readonly TypeRef[]): boolean {
  return isAmong(deletesItsPvcs(object) ? PVC : object, kinds);
}

export function holdsData(object: KubeObject): boolean {
  return holdsDataOf(object, KINDS_HOLDING_DATA);
}

/** For the deletion of a PVC or a PersistentVolume. */
export function lostVolumeNotices(ref: Ref): Notice[] {
  if (!isAmong(ref, [PVC, PERSISTENT_VOLUME])) return [];
  const loss = sameKind(ref, PVC)
    ? "its volume's data, unless that volume is retained"
    : 'its data, unless its reclaim policy is Retain';
  return [
    { code: 'ContentsDeleted', ref, message: `Deleting ${describeRef(ref)} deletes ${loss}.` },
  ];
}
