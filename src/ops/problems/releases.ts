import { rowOf } from '../browse';
import type { Cluster, Subscription } from '../cluster';
import {
  healthOfRelease,
  isPending,
  latestRevisions,
  RECORD_TYPES,
  recordSelection,
  revisionView,
  type ReleaseRevision,
} from '../helm';
import { RELEASE, releaseRef, type Disposable, type TypeRef } from '../model';
import type { CoverageOptions, Unchecked } from './coverage';
import { NewestRecords } from './newest-records';
import { severityOf, type ExaminedProblem } from './problem';

/** Helm releases that have failed or are pending, or whose newest record is damaged. */
export class ReleaseProblems implements Disposable {
  readonly #subscriptions = new Map<string, Subscription<ReleaseRevision>>();
  #hasLoaded = false;

  constructor(
    private readonly cluster: Cluster,
    { namespace, namedNamespaces }: CoverageOptions,
    private readonly changed: () => void,
  ) {
    const follow = (type: TypeRef, places: readonly (string | undefined)[]) => {
      for (const where of places) {
        const key = `${type.kind} ${where ?? ''}`;
        if (this.#subscriptions.has(key)) continue;
        const selection = recordSelection(type, { namespace: where });
        const subscription = cluster.store.subscribeAs(revisionView, selection, ({ error }) => {
          if (where === undefined && error?.code === 'Forbidden') follow(type, namedNamespaces);
          changed();
        });
        this.#subscriptions.set(key, subscription);
      }
    };
    const isNarrowed = namespace === undefined && cluster.connection.namespaces.length > 0;
    for (const type of RECORD_TYPES) follow(type, isNarrowed ? namedNamespaces : [namespace]);
  }

  get feeds() {
    return [...this.#subscriptions.values()].map(({ feed }) => feed);
  }

  /** The record of a pending release is about to change, and is not read. */
  get #releases() {
    const records = NewestRecords.of(this.cluster);
    return latestRevisions(this.feeds.flatMap(({ items }) => [...items.values()])).map(
      (latest) => ({
        latest,
        reading: isPending(latest) ? undefined : records.look(latest, this.changed),
      }),
    );
  }

  get isLoading(): boolean {
    if (this.feeds.some(({ state }) => state === 'loading')) return true;
    this.#hasLoaded ||= !this.#releases.some(({ reading }) => reading?.state === 'reading');
    return !this.#hasLoaded;
  }

  get unchecked(): Unchecked[] {
    const error = this.feeds.find((feed) => feed.error)?.error;
    // A record that is gone by now belongs to a release that has moved on.
    const [unread] = this.#releases.flatMap(({ reading }) =>
      reading?.state === 'unread' && reading.error.code !== 'NotFound' ? reading.error : [],
    );
    const reason =
      error?.code === 'Forbidden'
        ? 'Forbidden: you are not allowed to list every Secret and ConfigMap in which Helm stores releases.'
        : (error ?? unread)?.message;
    return reason ? [{ kind: RELEASE.kind, reason }] : [];
  }

  get problems(): ExaminedProblem[] {
    return this.#releases.flatMap(({ latest, reading }) => {
      if (reading?.state === 'damaged') return problemOf(this.cluster, latest, damageOf(latest));
      const isStuck = latest.status === 'failed' || isPending(latest);
      return isStuck ? problemOf(this.cluster, latest, faultOf(latest)) : [];
    });
  }

  dispose(): void {
    for (const subscription of this.#subscriptions.values()) subscription.dispose();
  }
}

type Fault = Pick<ExaminedProblem, 'health' | 'reason' | 'headline'>;

function faultOf(latest: ReleaseRevision): Fault {
  const { revision, status } = latest;
  const back = revision > 1 && status !== 'uninstalling' ? 'roll it back' : 'uninstall it';
  const rollbackHint = isPending(latest)
    ? `That blocks upgrades: if no helm command is still running for it, ${back}.`
    : `Upgrade it with a fix, or ${back}.`;
  return {
    health: healthOfRelease(latest),
    reason: `Revision ${revision} of the Helm release is ${status}. ${rollbackHint}`,
    headline: status,
  };
}

function damageOf({ revision, type, metadata }: ReleaseRevision): Fault {
  const rollbackHint =
    revision > 1
      ? 'Roll it back to an earlier revision.'
      : `Delete ${type.kind} ${metadata.name}, and install the release again.`;
  return {
    health: { state: 'failed', reason: `Revision ${revision} is damaged` },
    reason: `The record of revision ${revision} of the Helm release is damaged, and cannot be read. ${rollbackHint}`,
    headline: 'damaged',
  };
}

function problemOf({ alias }: Cluster, latest: ReleaseRevision, fault: Fault): ExaminedProblem {
  const { health } = fault;
  const { name, namespace, created } = latest;
  const row = { ...rowOf({ ...RELEASE, metadata: { name, namespace } }), health };
  return {
    ...fault,
    ref: releaseRef(alias, latest),
    severity: severityOf(health),
    cause: 'Condition',
    findings: [],
    since: created,
    affected: [],
    suspect: { type: RELEASE, row, affected: [] },
    signature: health.reason,
  };
}
