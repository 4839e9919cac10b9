import { PVC, STORAGE_CLASS, type PersistentVolumeClaim, type Pod } from '../../model';
import { awaitsPod } from '../events';
import { type Finding, type Inquiry } from './finding';

export function claimNamesOf({ metadata, spec }: Pod): string[] {
  return (spec?.volumes ?? []).flatMap(({ name, ephemeral, persistentVolumeClaim }) =>
    ephemeral ? `${metadata.name}-${name}` : (persistentVolumeClaim?.claimName ?? []),
  );
}

/** The claims that keep a pod from being scheduled. */
export function podClaimFindings(inquiry: Inquiry, pod: Pod): Finding[] {
  const { namespace } = pod.metadata;
  return claimNamesOf(pod).flatMap((name) => {
    const claim = inquiry.get({ ...PVC, namespace, name });
    if (claim === null)
      return [
        inquiry.podFinding(
          'UnboundClaim',
          pod,
          `needs the PersistentVolumeClaim ${name}, which does not exist`,
        ),
      ];
    if (!claim || claim.status?.phase === 'Bound') return [];
    return claimFindings(inquiry, claim);
  });
}

export function claimFindings(inquiry: Inquiry, claim: PersistentVolumeClaim): Finding[] {
  const events = inquiry.events(claim);
  // Such a claim waits for its pod to be scheduled, so it is not why the pod is not.
  if (awaitsPod(events[0])) return [];
  const message = `The PersistentVolumeClaim ${claim.metadata.name} is not bound: ${whyUnbound(inquiry, claim)}`;
  const evidence = events.slice(0, 3).map(inquiry.quote);
  // A PVC is pending from its start, and never again once it was bound.
  const since = claim.status?.phase === 'Lost' ? undefined : claim.metadata.creationTimestamp;
  return [inquiry.finding('UnboundClaim', claim, message, evidence, since)];
}

function whyUnbound(inquiry: Inquiry, { spec, status }: PersistentVolumeClaim): string {
  const { storageClassName: name, volumeName } = spec ?? {};
  if (volumeName)
    return `its volume ${volumeName} is ${status?.phase === 'Lost' ? 'lost' : 'missing, taken or does not fit'}`;
  if (!name) return 'no volume fits it, and it has no storage class to provision one';
  const storageClass = inquiry.get({ ...STORAGE_CLASS, name });
  return storageClass === null
    ? `no volume fits it, and its StorageClass ${name} does not exist`
    : `the StorageClass ${name} has not provided a volume`;
}
