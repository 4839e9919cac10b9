import type { Selection } from '../cluster';
import { EVENT, fieldEquals, type KubeEvent, type KubeObject } from '../model';

export function eventSelection({
  kind,
  metadata: { name, namespace },
}: KubeObject): Selection<KubeEvent> {
  const fieldSelector = [
    fieldEquals('involvedObject.kind', kind),
    fieldEquals('involvedObject.name', name),
  ].join(',');
  return { type: EVENT, namespace, fieldSelector };
}

/** Leaves out the events of an earlier object of the same name. A kubelet gives its node's name as the UID. */
export function eventsAbout(
  { metadata: { uid, name } }: KubeObject,
  events: Iterable<KubeEvent>,
): KubeEvent[] {
  return newestFirst(
    [...events].filter(({ involvedObject }) => [uid, name, undefined].includes(involvedObject.uid)),
  );
}

/** Which of these an event has depends on the API that it was written through. */
export function lastSeenAt({ series, lastTimestamp, eventTime, metadata }: KubeEvent): string {
  return series?.lastObservedTime ?? lastTimestamp ?? eventTime ?? metadata.creationTimestamp ?? '';
}

export function timesSeen({ series, count }: KubeEvent): number {
  return series?.count ?? count ?? 1;
}

export function newestFirst(events: readonly KubeEvent[]): KubeEvent[] {
  return (
    events
      .map((event) => ({
        event,
        time: Date.parse(lastSeenAt(event)),
        created: event.metadata.name.split('.').at(-1) ?? '',
      }))
      // Most times are in whole seconds. A name ends in the nanosecond at which the event was made.
      .sort(
        (a, b) => b.time - a.time || Number(b.created > a.created) - Number(b.created < a.created),
      )
      .map(({ event }) => event)
  );
}

/** What is said of a PVC that is bound only once a pod is placed: before there is such a pod, and after. */
export function awaitsPod(event: KubeEvent | undefined): boolean {
  return event?.reason === 'WaitForFirstConsumer' || event?.reason === 'WaitForPodScheduled';
}
