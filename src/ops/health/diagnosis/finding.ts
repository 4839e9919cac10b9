import { Lookup, type Address, type Selection } from '../../cluster';
import {
  age,
  fieldEquals,
  refOf,
  type KubeEvent,
  type KubeObject,
  type Ref,
  type TypeRef,
} from '../../model';
import { eventsAbout, eventSelection, lastSeenAt, timesSeen } from '../events';
import { lastWriteOf, unhealthySince, type HealthState } from '../health';
import { healthOf } from '../rules';

export type Cause =
  | 'MissingImage'
  | 'CrashLoop'
  | 'ContainerFailed'
  | 'OutOfMemory'
  | 'RecentCrash'
  | 'MissingConfig'
  | 'FailingProbe'
  | 'Initialising'
  | 'Unschedulable'
  | 'UnboundClaim'
  | 'Quota'
  | 'PodsRefused'
  | 'NoMatchingPods'
  | 'MissingPort'
  | 'MissingBackend'
  | 'NoAddress'
  | 'NodePressure'
  | 'Paused'
  | 'StuckRollout'
  | 'Finalizers'
  | 'Condition'
  | 'Warning';

export interface Finding {
  readonly cause: Cause;
  /** The cause in a sentence. Unlike the evidence, it quotes no logs, so it may go into an error. */
  readonly message: string;
  /** The object that is at fault, which is often a pod of the one asked about. */
  readonly ref: Ref;
  /** Since when that is so, if the cluster tells. */
  readonly since?: string;
  /** When its grace ends, and it counts as a fault. One that is not tentative counts at once without this. */
  readonly due?: string;
  /** What the cluster said: states, events and last log lines. */
  readonly evidence: readonly string[];
  /** Set when a container's logs are worth reading. `previous` means those of its last run. */
  readonly logs?: { readonly container: string; readonly previous: boolean };
  /** The cluster is still working on it, or it may be harmless. It counts only if it has a `due`. */
  readonly tentative?: true;
  /** A Job has tries left. It is a fault all the same, but no reason to give up on the Job. */
  readonly isRetried?: true;
  /** It only says that some reads were forbidden, which are its evidence. */
  readonly isCaveat?: true;
  /** Deleting the object at fault is the fix. */
  readonly cure?: 'delete';
  /** What the same finding about another pod would share with it. It does not leave the diagnosis. */
  readonly gist?: string;
}

/** Whether other requests or limits could fix it. The pattern is the scheduler's wording. */
export function isAboutResources({ cause, evidence }: Finding): boolean {
  if (cause === 'OutOfMemory') return true;
  return (
    cause === 'Unschedulable' && evidence.some((line) => /Insufficient (cpu|memory)/.test(line))
  );
}

export interface Diagnosis {
  readonly health: HealthState;
  /** The likeliest cause, or else what the object itself says. */
  readonly reason: string;
  readonly findings: readonly Finding[];
}

/** How many seconds a cause must last to count as a fault. A slow start often fails its probes at first. */
const GRACE: Partial<Record<Cause, number>> = {
  NodePressure: 0,
  MissingImage: 3,
  MissingConfig: 3,
  ContainerFailed: 3,
  OutOfMemory: 3,
  MissingPort: 3,
  Paused: 3,
  Quota: 7,
  PodsRefused: 7,
  CrashLoop: 7,
  NoMatchingPods: 15,
  MissingBackend: 15,
  Unschedulable: 15,
  StuckRollout: 15,
  UnboundClaim: 30,
  Finalizers: 30,
  Initialising: 180,
  NoAddress: 180,
};
export const USUAL_GRACE_MS = 60_000;

export function graceMs(cause: Cause): number {
  const seconds = GRACE[cause];
  return seconds === undefined ? USUAL_GRACE_MS : seconds * 1000;
}

/** The reads of one diagnosis, at one moment. What the user may not read is noted, and the rest goes on. */
export class DiagnosisContext {
  readonly lookup: Lookup;

  constructor(
    outer: Lookup,
    readonly now: number,
  ) {
    this.lookup = new Lookup(outer.cluster, outer.watch);
  }

  get refusals(): string[] {
    const errors = [...this.lookup.unread.values()];
    return errors.filter(({ code }) => code === 'Forbidden').map(({ message }) => message);
  }

  /** Null if it does not exist, and undefined if that is not known. */
  get<T extends KubeObject>(address: Address<T>): T | null | undefined {
    return this.lookup.get(address) as T | null | undefined;
  }

  /** `get` for what only adds to a finding, so that a refusal leaves nothing in doubt. */
  getIfAllowed<T extends KubeObject>(address: Address<T>): T | null | undefined {
    const { cluster, watch } = this.lookup;
    return new Lookup(cluster, watch).get(address) as T | null | undefined;
  }

  /** Reads only metadata. False also if the user may not list the kind. */
  surelyExists(type: TypeRef, namespace: string | undefined, name: string): boolean {
    const { cluster, watch } = this.lookup;
    const fieldSelector = fieldEquals('metadata.name', name);
    const narrowing = { namespace, fieldSelector, metadataOnly: true };
    return new Lookup(cluster, watch).list(type, narrowing).length > 0;
  }

  list<T extends KubeObject>({ type, ...narrowing }: Selection<T>): T[] | undefined {
    return this.lookup.listIfKnown(type, narrowing);
  }

  /** Newest first. */
  events(object: KubeObject): KubeEvent[] {
    return eventsAbout(object, this.list(eventSelection(object)) ?? []);
  }

  /** `Event BackOff, 5s ago, 3 times: Back-off restarting failed container` */
  readonly quote = (event: KubeEvent): string => {
    const times = timesSeen(event) > 1 ? `, ${timesSeen(event)} times` : '';
    return `Event ${event.reason ?? ''}, ${age(lastSeenAt(event), this.now)} ago${times}: ${event.message?.trim() ?? ''}`;
  };

  finding(
    cause: Cause,
    object: KubeObject,
    message: string,
    evidence: readonly (string | undefined)[] = [],
    since = unhealthySince(object),
  ): Finding {
    const hasFailed = healthOf(object).state === 'failed';
    return {
      cause,
      message: sentence(message),
      ref: refOf(this.lookup.cluster.alias, object),
      since,
      due: hasFailed ? undefined : timeAfter(since ?? lastWriteOf(object), graceMs(cause)),
      evidence: evidence.filter((line): line is string => Boolean(line)),
    };
  }

  /** `predicate` completes "Pod web-0 …". */
  podFinding(
    cause: Cause,
    pod: KubeObject,
    predicate: string,
    evidence?: readonly string[],
    since?: string,
  ): Finding {
    const message = `Pod ${pod.metadata.name} ${predicate}`;
    return { ...this.finding(cause, pod, message, evidence, since), gist: predicate };
  }
}

export function timeAfter(time: string | undefined, ms: number): string {
  return new Date((Date.parse(time ?? '') || 0) + ms).toISOString();
}

export const tentative = (finding: Finding): Finding => ({
  ...finding,
  tentative: true,
  due: undefined,
});

/** `crash loop` */
export function causeInWords(cause: Cause): string {
  return cause.replace(/(?<=.)[A-Z]/g, ' $&').toLowerCase();
}

export function sentence(text: string): string {
  const line = text.trim().replace(/\s+/g, ' ');
  return /[.!?]$/.test(line) ? line : `${line}.`;
}

export const isWarning = ({ type }: KubeEvent) => type === 'Warning';
