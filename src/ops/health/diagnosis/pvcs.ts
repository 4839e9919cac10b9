import { PVC, STORAGE_CLASS, type PersistentVolumeClaim, type Pod } from '../../model';
import { awaitsPod } from '../events';
import { type Finding, type DiagnosisContext } from './finding';

function claimsOf({ metadata, spec }: Pod): { volume: string; claim: string }[] {
  return (spec?.volumes ?? []).flatMap(({ name: volume, ephemeral, persistentVolumeClaim }) => {
    const claim = ephemeral ? `${metadata.name}-${volume}` : persistentVolumeClaim?.claimName;
    return claim === undefined ? [] : { volume, claim };
  });
}

export function pvcNamesOf(pod: Pod): string[] {
  return claimsOf(pod).map(({ claim }) => claim);
}

/** The names of the pod's volumes that are this PVC. */
export function volumeNamesOf(pod: Pod, pvc: string): string[] {
  return claimsOf(pod).flatMap(({ volume, claim }) => (claim === pvc ? volume : []));
}

/** The PVCs that keep a pod from being scheduled. */
export function podPvcFindings(context: DiagnosisContext, pod: Pod): Finding[] {
  const { namespace } = pod.metadata;
  return pvcNamesOf(pod).flatMap((name) => {
    const pvc = context.get({ ...PVC, namespace, name });
    if (pvc === null)
      return [
        context.podFinding(
          'UnboundClaim',
          pod,
          `needs the PersistentVolumeClaim ${name}, which does not exist`,
        ),
      ];
    if (!pvc || pvc.status?.phase === 'Bound') return [];
    return pvcFindings(context, pvc);
  });
}

export function pvcFindings(context: DiagnosisContext, pvc: PersistentVolumeClaim): Finding[] {
  const events = context.events(pvc);
  // Such a PVC waits for its pod to be scheduled, so it is not why the pod is not.
  if (awaitsPod(events[0])) return [];
  const message = `The PersistentVolumeClaim ${pvc.metadata.name} is not bound: ${whyUnbound(context, pvc)}`;
  const evidence = events.slice(0, 3).map(context.quote);
  // A PVC is pending from its start, and never again once it was bound.
  const since = pvc.status?.phase === 'Lost' ? undefined : pvc.metadata.creationTimestamp;
  return [context.finding('UnboundClaim', pvc, message, evidence, since)];
}

function whyUnbound(context: DiagnosisContext, { spec, status }: PersistentVolumeClaim): string {
  const { storageClassName: name, volumeName } = spec ?? {};
  if (volumeName)
    return `its volume ${volumeName} is ${status?.phase === 'Lost' ? 'lost' : 'missing, taken or does not fit'}`;
  if (!name) return 'no volume fits it, and it has no storage class to provision one';
  const storageClass = context.get({ ...STORAGE_CLASS, name });
  return storageClass === null
    ? `no volume fits it, and its StorageClass ${name} does not exist`
    : `the StorageClass ${name} has not provided a volume`;
}
