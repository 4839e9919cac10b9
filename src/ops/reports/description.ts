import { rowOf, rowView, type Row } from '../browse';
import { LiveLookup, Lookup, selectionOf, type Cluster, type Subscription } from '../cluster';
import { asOf, healthSource, verdictOf, type Health } from '../health';
import {
  age,
  controllerOf,
  describeRef,
  describeRefOn,
  isAmong,
  KINDS_WITH_USAGE_HISTORY,
  NAMESPACE,
  qualifiedName,
  refKey,
  Timer,
  type Disposable,
  type KubeObject,
  type Ref,
} from '../model';
import { LiveBackground, type FindRemedies } from './background';
import { conditionsSection, metadataSection, ownerLink, relationSections } from './common';
import { detailsOf, hasOwnDetails } from './details';
import type { EnvironmentViews } from './environment';
import { eventsSection } from './events';
import { historySection, USUAL_SPAN_SECONDS } from './history';
import { fields, healthPhrase, link, note, notLive, refusalOf, section } from './layout';
import { LiveHistory, type HistorySources } from './live-history';
import type { Phrase, Section } from './sections';
import { syncedSection, type SyncTrace } from './synced';
import { sectionsAsText } from './text';
import { UsageSection } from './usage';
import { verdictSections } from './verdict';

/** What an object's page shows. */
export interface Description {
  readonly ref: Ref;
  /** Its kind, namespace, age and controller. */
  readonly byline: Phrase;
  /** Absent if the object does not exist or cannot be read. */
  readonly row?: Row;
  /** The verdict's. Absent while that is being made. */
  readonly health?: Health;
  /** Why this may be out of date. */
  readonly notLive?: string;
  readonly sections: readonly Section[];
}

/** What the reader has chosen on the page, or done elsewhere. */
interface PageChoices {
  readonly historySeconds?: number;
  readonly environments?: EnvironmentViews;
  readonly syncs?: readonly SyncTrace[];
}

/** Ages move on, and a finding's grace ends, without any change on the cluster. */
const REFRESH_MS = 5000;

/** What is kept for the object that is being described. */
interface Subject {
  readonly key: string;
  readonly usage: UsageSection;
  readonly history: LiveHistory;
  background?: LiveBackground;
  columns?: Subscription<Row>;
  hasLoaded?: boolean;
}

/** Describes one object after another. The next takes over the watches that both need. Discovery must be read. */
export class Describer implements Disposable {
  readonly #clock = new Timer(() => this.changed());
  #live?: LiveLookup;
  #subject?: Subject;

  constructor(
    readonly cluster: Cluster,
    private readonly findRemedies: FindRemedies,
    private readonly historySources: HistorySources,
    private readonly changed: () => void,
  ) {}

  /** Undefined if there is nothing new to show yet. A first description comes part by part, and later ones whole. */
  describe(ref: Ref, choices: PageChoices = {}): Description | undefined {
    const subject = this.#turnTo(ref);
    this.#live ??= new LiveLookup(this.cluster, this.changed);
    this.#clock.debounce(REFRESH_MS);
    let partial: Description | undefined;
    const whole = this.#live.look(
      (lookup) => (partial = this.#describe(ref, subject, choices, lookup)),
    );
    if (!whole) return subject.hasLoaded ? undefined : partial;
    subject.hasLoaded = true;
    const { found = { ref, byline: [ref.kind], sections: [] }, freshness } = whole;
    const health = found.health && asOf(found.health, freshness);
    return { ...found, health, notLive: notLive(freshness) };
  }

  /** Ends every watch and poll, until the next `describe`. */
  pause(): void {
    this.#clock.cancel();
    this.#live?.dispose();
    this.#live = undefined;
    this.#releaseSubject();
  }

  dispose(): void {
    this.pause();
    this.#clock.dispose();
  }

  #turnTo(ref: Ref): Subject {
    const key = refKey(ref);
    if (this.#subject?.key === key) return this.#subject;
    this.#releaseSubject();
    const { cluster, historySources, changed } = this;
    const history = new LiveHistory({ cluster, ...historySources }, changed);
    return (this.#subject = { key, usage: new UsageSection(cluster), history });
  }

  #releaseSubject(): void {
    const subject = this.#subject;
    if (!subject) return;
    for (const held of [subject.usage, subject.history, subject.background, subject.columns])
      held?.dispose();
    subject.background = subject.columns = undefined;
  }

  #describe(
    ref: Ref,
    subject: Subject,
    { historySeconds = USUAL_SPAN_SECONDS, environments, syncs = [] }: PageChoices,
    lookup: Lookup,
  ): Description | undefined {
    const feed = lookup.watch(selectionOf(ref));
    if (feed.state === 'loading') return undefined;
    const object = feed.items.get(qualifiedName(ref));
    if (!object) {
      this.#releaseSubject();
      const why = feed.error
        ? refusalOf(feed)
        : note(`${describeRef(ref)} does not exist.`, 'warning');
      return { ref, byline: bylineOf(ref, undefined, lookup), sections: section('', why) };
    }
    if (isAmong(object, KINDS_WITH_USAGE_HISTORY)) subject.history.follow(object, historySeconds);
    const details = detailsOf(object, lookup, this.#columnsOf(ref, subject), environments);
    const rest = [
      ...syncedSection(object, syncs, lookup),
      ...details,
      ...subject.usage.render(object, this.changed),
      ...historySection(ref, object, historySeconds, subject.history),
      ...relationSections(object, lookup),
      ...conditionsSection(object),
      ...eventsSection(object, lookup),
      ...metadataSection(object, lookup),
    ];
    // It comes last, as it must not say "ready" if any of the above is out of date.
    const { health, sections } = this.#judge(ref, object, subject, details, lookup);
    return {
      ref,
      byline: bylineOf(ref, object, lookup),
      row: rowOf(object),
      health,
      sections: [...sections, ...rest],
    };
  }

  #judge(
    ref: Ref,
    object: KubeObject,
    subject: Subject,
    details: readonly Section[],
    lookup: Lookup,
  ) {
    const judging = new Lookup(this.cluster, lookup.watch);
    const verdict = verdictOf(object, judging);
    const hasHealth = healthSource(object) !== 'none';
    if (judging.isLoading) return { sections: hasHealth ? section('', note('Checking…')) : [] };
    const { freshness } = lookup;
    const health = asOf(verdict.health, freshness);
    if (!hasHealth && health.state === 'ready' && verdict.findings.length === 0)
      return { health, sections: [] };
    subject.background ??= new LiveBackground(this.cluster, ref, this.findRemedies, this.changed);
    const background = freshness.state === 'live' ? subject.background.of(verdict) : undefined;
    return {
      health,
      sections: verdictSections(object, { ...verdict, health }, background, details, lookup),
    };
  }

  /** The server's own row has a custom kind's printer columns, also for someone who may not read its CRD. */
  #columnsOf(ref: Ref, subject: Subject): Row | undefined {
    if (hasOwnDetails(ref)) return undefined;
    subject.columns ??= this.cluster.store.subscribeAs(rowView, selectionOf(ref), this.changed);
    return subject.columns.feed.items.get(qualifiedName(ref));
  }
}

function bylineOf(
  { kind, namespace }: Ref,
  object: KubeObject | undefined,
  lookup: Lookup,
): Phrase {
  const created = object?.metadata.creationTimestamp;
  const controller = object && controllerOf(object.metadata);
  return [
    kind,
    ...(namespace ? [' in namespace ', link(lookup, { ...NAMESPACE, name: namespace })] : []),
    ...(controller ? [', controlled by ', ownerLink(object, controller, lookup)] : []),
    ...(created ? [`, ${age(created)} old`] : []),
  ];
}

export function descriptionAsText({ ref, health, notLive, sections }: Description): string {
  const head = [
    ...note(describeRefOn(ref)),
    ...note(notLive),
    ...fields([['Health', health && healthPhrase(health)]]),
  ];
  return sectionsAsText([...section('', head), ...sections]);
}
