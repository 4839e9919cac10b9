import { observe, type Cluster, type Feed, type Lookup, type Pace } from '../cluster';
import {
  eventsAbout,
  eventSelection,
  isWarning,
  lastSeenAt,
  newestFirst,
  timesSeen,
} from '../health';
import { age, count, EVENT, qualifiedName, type KubeEvent, type KubeObject } from '../model';
import { note, notLive, refusalOf, section, someRows, whenLoaded, type ReportCell } from './layout';
import type { Block, Section } from './sections';
import { sectionsAsText } from './text';

const MOST_EVENTS = 1000;
/** Slow enough to read, and ages still move on. */
const READING_PACE: Pace = { shortestMs: 250, longestMs: 10_000 };

export interface ReportOptions {
  readonly signal: AbortSignal;
  /** Gets the whole text whenever it may have changed. */
  readonly show: (text: string) => void;
}

/** `origin` is the column that tells the events apart: their object, or for one object their source. */
function eventTable(
  events: readonly KubeEvent[],
  heading: string,
  origin: (event: KubeEvent) => ReportCell,
): Block[] {
  return someRows(
    ['Last seen', 'Type', 'Reason', heading, 'Message'],
    events,
    MOST_EVENTS,
    (event) => [
      `${age(lastSeenAt(event))}${timesSeen(event) > 1 ? ` (×${timesSeen(event)})` : ''}`,
      { text: event.type ?? '', tone: isWarning(event) ? 'warning' : 'dim' },
      event.reason,
      origin(event),
      event.message,
    ],
  );
}

export function eventsSection(object: KubeObject, { watch }: Lookup): Section[] {
  const sourceOf = (event: KubeEvent) => event.source?.component ?? event.reportingComponent;
  return section(
    'Events',
    whenLoaded(watch(eventSelection(object)), (events) =>
      eventTable(eventsAbout(object, events), 'From', sourceOf),
    ),
  );
}

/** Follows the events of a namespace, or of all, until the signal aborts. The newest come first. */
export function reportEvents(
  cluster: Cluster,
  namespace: string | undefined,
  { signal, show }: ReportOptions,
): Promise<never> {
  const title = note(`Events in ${namespace ?? 'all namespaces'} on ${cluster.alias}`);
  const objectOf = ({ involvedObject: { kind = '', name = '', namespace: own } }: KubeEvent) =>
    `${kind} ${qualifiedName({ name, namespace: namespace ? undefined : own })}`;
  const listed = (feed: Feed<KubeEvent>) => {
    const events = newestFirst([...feed.items.values()]);
    const tally = `${count(events.length, 'event')}, ${count(events.filter(isWarning).length, 'warning')}. New ones appear at the top.`;
    return [...note(tally), ...eventTable(events, 'Object', objectOf)];
  };
  const round = (lookup: Lookup) => {
    const feed = lookup.watch({ type: EVENT, namespace });
    if (feed.state === 'loading' && !feed.error) return undefined;
    const body = feed.state === 'live' || feed.state === 'stale' ? listed(feed) : refusalOf(feed);
    show(sectionsAsText(section('', [...title, ...note(notLive(lookup.freshness)), ...body])));
    return undefined;
  };
  return observe<never>(cluster, signal, round, READING_PACE);
}
