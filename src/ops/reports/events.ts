import type { Cluster } from '../cluster';
import { isWarning, lastSeenAt, newestFirst, timesSeen } from '../health';
import { age, count, EVENT, qualifiedName, type KubeEvent } from '../model';
import { someRows, type ReportCell } from './layout';
import { keepCurrent, READING_PACE, refusalOf, type ReportOptions } from './live';

const MOST_EVENTS = 1000;

/** `third` is the column that tells the events apart: their object, or for one object their source. */
export function eventTable(
  events: readonly KubeEvent[],
  heading: string,
  third: (event: KubeEvent) => ReportCell,
): string[] {
  return someRows(
    ['Last seen', 'Type', 'Reason', heading, 'Message'],
    events,
    MOST_EVENTS,
    (event) => [
      `${age(lastSeenAt(event))}${timesSeen(event) > 1 ? ` (×${timesSeen(event)})` : ''}`,
      event.type,
      event.reason,
      third(event),
      event.message,
    ],
  );
}

/** The events of a namespace, or of all, newest first. */
export function reportEvents(
  cluster: Cluster,
  namespace: string | undefined,
  options: ReportOptions,
): Promise<never> {
  const objectOf = ({ involvedObject: { kind = '', name = '', namespace: own } }: KubeEvent) =>
    `${kind} ${qualifiedName({ name, namespace: namespace ? undefined : own })}`;
  return keepCurrent(
    cluster,
    `Events in ${namespace ?? 'all namespaces'}`,
    options,
    READING_PACE,
    ({ watch }) => {
      const feed = watch({ type: EVENT, namespace });
      if (feed.state === 'loading') return undefined;
      if (feed.state === 'failed') return refusalOf(feed);
      const events = newestFirst([...feed.items.values()]);
      const tally = `${count(events.length, 'event')}, ${count(events.filter(isWarning).length, 'warning')}. New ones appear at the top.`;
      return ['', tally, '', ...eventTable(events, 'Object', objectOf)];
    },
  );
}
