import { judged, managerOf, relativeGroups, remarkOn, type Relative } from '../around';
import { describeUnread, Lookup, type Cluster } from '../cluster';
import {
  asOf,
  conditionsOf,
  describeHealth,
  eventsAbout,
  eventSelection,
  verdictOf,
} from '../health';
import {
  age,
  describeManager,
  describeRef,
  isSecret,
  LAST_APPLIED,
  shorten,
  type KubeEvent,
  type KubeObject,
  type Ref,
} from '../model';
import { detailsOf } from './details';
import { eventTable } from './events';
import { fields, HEALTH_WIDTH, pairs, section, someRows, table, wrap } from './layout';
import { aboutObject, keepCurrent, READING_PACE, type ReportOptions } from './live';
import { whenLoaded } from './loaded';
import { UsageSection } from './usage';

const LONGEST_ANNOTATION = 120;
const MOST_RELATIVES = 30;

/** One object in brief: health, owners, conditions, events, and what matters for its kind. */
export async function reportDescription(
  cluster: Cluster,
  ref: Ref,
  options: ReportOptions,
): Promise<never> {
  const usage = new UsageSection(cluster);
  const render = (lookup: Lookup, again: () => void) =>
    aboutObject(ref, lookup, async (object) => {
      const { watch } = lookup;
      // Relations are looked for among the kinds that are known.
      await cluster.discovery.resources(options.signal);
      return [
        '',
        ...overview(object, lookup),
        ...detailsOf(object, watch),
        ...usage.render(object, options.isVisible?.() ?? false, again),
        ...relations(object, new Lookup(cluster, watch)),
        ...section('Conditions', conditions(object)),
        ...section(
          'Events',
          whenLoaded(watch(eventSelection(object)), (events) =>
            eventTable(eventsAbout(object, events), 'From', sourceOf),
          ),
        ),
      ];
    });
  return keepCurrent(cluster, describeRef(ref), options, READING_PACE, render).finally(() =>
    usage.dispose(),
  );
}

function relations(object: KubeObject, lookup: Lookup): string[] {
  const groups = relativeGroups(object, lookup).map(({ title, relatives }) => ({
    title,
    relatives: judged(relatives, lookup),
  }));
  if (lookup.isLoading) return section('Relations', ['Loading…']);
  const rowOf = (each: Relative) => [each.ref.kind, each.ref.name, remarkOn(each)];
  return [
    ...groups.flatMap(({ title, relatives }) =>
      section(title, someRows(['Kind', 'Name', ''], relatives, MOST_RELATIVES, rowOf)),
    ),
    ...section('Relations', wrap(describeUnread(lookup) ?? '')),
  ];
}

function overview(object: KubeObject, lookup: Lookup): string[] {
  const { creationTimestamp: created, ownerReferences = [], labels, finalizers } = object.metadata;
  const judging = new Lookup(lookup.cluster, lookup.watch);
  const { health } = verdictOf(object, judging);
  const manager = managerOf(object, lookup);
  return fields([
    [
      'Health',
      judging.isLoading
        ? 'Loading…'
        : wrap(describeHealth(asOf(health, lookup.freshness)), HEALTH_WIDTH),
    ],
    ['Created', created && `${created}, ${age(created)} ago`],
    [
      'Owners',
      ownerReferences.map(
        ({ kind, name, controller }) => `${kind} ${name}${controller ? ' (controller)' : ''}`,
      ),
    ],
    ['Managed by', manager && describeManager(manager)],
    ['Labels', pairs(labels)],
    ['Annotations', annotationsOf(object)],
    ['Finalizers', finalizers],
  ]);
}

function annotationsOf(object: KubeObject): string[] {
  const { [LAST_APPLIED]: copy, ...annotations } = object.metadata.annotations ?? {};
  // Several tools keep a copy of a Secret's values in an annotation of their own.
  if (isSecret(object)) return Object.keys(annotations);
  return pairs(annotations).map((pair) => shorten(pair, LONGEST_ANNOTATION));
}

function conditions(object: KubeObject): string[] {
  return table(
    ['Type', 'Status', 'Since', 'Reason', 'Message'],
    conditionsOf(object).map(({ type, status, lastTransitionTime: since, reason, message }) => [
      type,
      status,
      since && age(since),
      reason,
      message,
    ]),
  );
}

function sourceOf({ source, reportingComponent }: KubeEvent): string | undefined {
  return source?.component ?? reportingComponent;
}
