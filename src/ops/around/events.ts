import type { Lookup } from '../cluster';
import { eventsAbout, eventSelection, lastSeenAt, newestFirst, timesSeen } from '../health';
import { EVENT, groupBy, POD, type KubeEvent, type KubeObject, type Ref } from '../model';
import type { ObjectWrite } from './writes';

export interface EventEntry extends Omit<ObjectWrite, 'time'> {
  /** Absent if the cluster does not record it. */
  readonly time?: string;
  /** An event's: `Pulled`. */
  readonly reason?: string;
  /** It is a normal step in the life of a pod. */
  readonly isRoutine?: boolean;
  /** Of something that is missing. */
  readonly neededBy?: Ref;
  readonly isWarning?: boolean;
  /** How often it has happened, if more than once. */
  readonly times?: number;
}

/** For more objects than this, one list of their namespace's events is the lesser load. */
const MOST_ASKED_BY_NAME = 25;

const ROUTINE = new Set([
  'Scheduled',
  'AddedInterface',
  'SuccessfulAttachVolume',
  'Pulling',
  'Pulled',
  'Created',
  'Started',
  'Killing',
  'SuccessfulCreate',
  'SuccessfulDelete',
  'SawCompletedJob',
  'Completed',
]);

export function eventsIn(namespace: string, lookup: Lookup): EventEntry[] {
  return newestFirst(lookup.list(EVENT, { namespace })).map((event) => eventEntryOf(lookup, event));
}

/** The events of some objects, and of the pods that they have had since, by their controllers' own account. */
export function eventsAround(objects: readonly KubeObject[], lookup: Lookup): EventEntry[] {
  const isFew = objects.length <= MOST_ASKED_BY_NAME;
  const namespace = objects[0]?.metadata.namespace;
  const all = isFew ? [] : lookup.list(EVENT, { namespace });
  const byName = groupBy(
    all,
    ({ involvedObject }) => `${involvedObject.kind ?? ''} ${involvedObject.name ?? ''}`,
  );
  const about = (object: KubeObject) => {
    const { type, ...narrowing } = eventSelection(object);
    return isFew
      ? lookup.list(type, narrowing)
      : (byName.get(`${object.kind} ${object.metadata.name}`) ?? []);
  };
  const own = objects.flatMap((object) => eventsAbout(object, about(object)));
  const living = new Set(objects.map(({ metadata }) => metadata.name));
  const former = newestFirst(own)
    .flatMap(({ message = '' }) => /^Created pod: (\S+)$/.exec(message)?.[1] ?? [])
    .filter((name) => !living.has(name))
    .slice(0, isFew ? MOST_ASKED_BY_NAME : undefined)
    .flatMap((name) => about({ ...POD, metadata: { namespace, name } }));
  return newestFirst([...own, ...former]).map((event) => eventEntryOf(lookup, event));
}

function eventEntryOf({ cluster }: Lookup, event: KubeEvent): EventEntry {
  const { involvedObject, reason, message, type, source, reportingComponent } = event;
  const { apiVersion = 'v1', kind = '', namespace, name = '' } = involvedObject;
  const by = [source?.component, reportingComponent].find(Boolean);
  // The same reason tells of a container that is killed for failing its probe.
  const isRoutine =
    type !== 'Warning' && ROUTINE.has(reason ?? '') && !message?.includes('will be restarted');
  return {
    time: lastSeenAt(event),
    ref: { cluster: cluster.alias, apiVersion, kind, ...(namespace && { namespace }), name },
    summary: [reason, message?.trim()].filter(Boolean).join(': '),
    ...(by ? { by } : { whyNoTool: 'The event does not name its source.' }),
    reason,
    isRoutine,
    isWarning: type === 'Warning',
    times: timesSeen(event),
  };
}
