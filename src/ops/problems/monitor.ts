import { setMaxListeners } from 'node:events';
import type { Row } from '../browse';
import { freshnessOf, type Cluster } from '../cluster';
import { asOf, withdrawReady } from '../health';
import {
  count,
  CRON_JOB,
  Emitter,
  groupBy,
  NAMESPACE,
  NODE,
  POD,
  sameKind,
  Throttler,
  WORKLOAD_KINDS,
  type Disposable,
  type TypeRef,
} from '../model';
import { Coverage, type CoverageOptions, type Unchecked } from './coverage';
import type { Inspection } from './inspection';
import { Inspections, MOST_DIAGNOSED_OF_A_KIND, withinLimit } from './inspections';
import { rowsOf, type ListedObject } from './listed';
import {
  failureInRows,
  foldIntoCauses,
  problemOf,
  worstFirst,
  type ExaminedProblem,
} from './problem';
import { ReleaseProblems } from './releases';
import { screen, type Screening } from './suspects';

/** Changes that come faster than this are taken together. */
const PACE_MS = 100;
/** A round reads all suspects. Where they are thousands, it leaves most of the time to other work. */
const PAUSE_PER_ROUND = 5;
const DIAGNOSES_AT_ONCE = 10;
/** Until these are listed, a symptom cannot be put under its cause. */
const CAUSES = [NODE, CRON_JOB, ...WORKLOAD_KINDS];

export interface ProblemReport {
  /** Worst first. */
  readonly problems: readonly ExaminedProblem[];
  /** The kinds that are followed. */
  readonly checked: readonly string[];
  readonly unchecked: readonly Unchecked[];
  /** The first check is under way, so more may be found at any moment. */
  readonly isChecking: boolean;
  /** How many objects have come under suspicion since, and have no verdict yet. */
  readonly undecided: number;
  /** How many are not ready, and still within their grace. */
  readonly progressing: number;
  /** Some of it is the last that was known, or could not be read. */
  readonly isStale: boolean;
}

/** What a view shows of one object, in place of what its row says. */
export type Shown = Partial<Pick<Row, 'health' | 'alert' | 'remarks'>>;

/** What is wrong on a cluster now. It shares the store's watches, and diagnoses only what its rows do not clear. */
export class ProblemMonitor implements Disposable {
  report: ProblemReport = {
    problems: [],
    checked: [],
    unchecked: [],
    isChecking: true,
    undecided: 0,
    progressing: 0,
    isStale: false,
  };

  readonly #reported = new Emitter<ProblemReport>();
  readonly onDidReport = this.#reported.event;
  readonly #stopped = new AbortController();
  readonly stopped = this.#stopped.signal;
  readonly #coverage: Coverage;
  readonly #releases?: ReleaseProblems;
  readonly #screenings = new Map<string, Screening>();
  readonly #inspections: Inspections;
  #completed = new Map<string | undefined, Row>();
  #showsPods = false;
  #dirty: Set<string> | 'all' = 'all';
  /** The lost nodes and terminating namespaces, on which the suspects of every namespace depend. */
  #surroundings = '';
  #running = 0;
  readonly #rounds = new Throttler(() => this.#round(), PACE_MS);

  constructor(
    cluster: Cluster,
    private readonly options: CoverageOptions,
    changed: (report: ProblemReport) => void,
  ) {
    setMaxListeners(0, this.stopped);
    this.onDidReport(changed);
    this.#inspections = new Inspections(cluster);
    this.#coverage = new Coverage(cluster, options, (namespace) => {
      if (namespace === undefined) this.#dirty = 'all';
      else if (this.#dirty !== 'all') this.#dirty.add(namespace);
      this.#rounds.request();
    });
    if (!options.isOnDemand)
      this.#releases = new ReleaseProblems(cluster, options, () => this.#rounds.request());
  }

  /** The verdict on one object, as far as its row lacks it. It follows that kind from then on. */
  shownFor(listed: ListedObject): Shown {
    const { type, row } = listed;
    this.#include(type);
    const { health = row.health, alert, remarks } = this.#completed.get(row.metadata.uid) ?? row;
    const inspection = this.#inspections.of(listed);
    const verdict = inspection?.shownFor({ ...row, health });
    const unread =
      inspection &&
      (failureInRows(inspection.suspect) ??
        (health && withdrawReady(health, inspection.error?.message ?? 'Being checked')));
    const shown = verdict?.health ?? (inspection && health?.state !== 'failed' ? unread : health);
    return {
      health: shown && asOf(shown, this.#coverage.currencyOf(type)),
      // A pod's own status says that better.
      alert:
        sameKind(type, POD) && verdict?.headline === 'failed'
          ? alert
          : (verdict?.headline ?? alert),
      remarks,
    };
  }

  covers(namespace: string | undefined): boolean {
    return this.#coverage.covers(namespace);
  }

  dispose(): void {
    this.#stopped.abort();
    this.#rounds.dispose();
    this.#coverage.dispose();
    this.#releases?.dispose();
  }

  #include(type: TypeRef): void {
    const wantsPods = !this.#showsPods && sameKind(type, POD);
    this.#showsPods ||= wantsPods;
    if (!this.#coverage.include(type) && !wantsPods) return;
    if (this.options.isOnDemand) this.report = { ...this.report, isChecking: true };
    this.#dirty = 'all';
    this.#rounds.request();
  }

  #round(): void {
    const coverage = this.#coverage;
    const started = performance.now();
    if (!coverage.isLoading(CAUSES)) this.#screen();
    const { causes, symptoms, ofPods } = this.#inspections;
    const { chosen, isSurplus } = withinLimit([...new Set([causes, ...symptoms.values()].flat())]);
    const found = new Map<Inspection, ExaminedProblem | undefined>();
    for (const cause of causes) {
      const problem = problemOf(cause, isSurplus(cause));
      // A symptom is a problem of its own for as long as its cause is none.
      const standingAlone = problem ? [] : (symptoms.get(cause) ?? []);
      for (const each of standingAlone) found.set(each, problemOf(each, isSurplus(each)));
      found.set(cause, problem);
    }
    const open = [...found.keys()].filter((each) => !found.get(each) && !each.isCleared);
    const forPods = withinLimit(ofPods).chosen;
    const awaited = [...chosen, ...(this.options.isOnDemand ? forPods : [])].some(
      ({ isAwaited }) => isAwaited,
    );
    this.report = {
      problems: [
        ...foldIntoCauses([...found.values()].filter((each) => each !== undefined)),
        ...(this.#releases?.problems ?? []),
      ].sort(worstFirst),
      checked: coverage.kinds,
      unchecked: [
        ...coverage.unchecked,
        ...(this.#releases?.unchecked ?? []),
        ...uncheckedAmong(open.filter((each) => each.doubt ?? isSurplus(each))),
      ],
      isStale: coverage.isStale || freshnessOf(this.#releases?.feeds ?? []).state !== 'live',
      isChecking:
        coverage.isLoading() || !!this.#releases?.isLoading || (this.report.isChecking && awaited),
      undecided: open.filter(
        (each) => !isSurplus(each) && (each.verdict ? each.isOutdated : each.isAwaited),
      ).length,
      progressing: open.filter(
        ({ suspect, verdict }) => (verdict?.health ?? suspect.row.health)?.state === 'progressing',
      ).length,
    };
    this.#rounds.pauseMs = Math.max(PACE_MS, PAUSE_PER_ROUND * (performance.now() - started));
    this.#diagnoseDue([...chosen, ...forPods]);
    this.#reported.fire(this.report);
  }

  #diagnoseDue(inspections: readonly Inspection[]): void {
    for (const inspection of inspections) {
      const { dueAt } = inspection;
      if (dueAt > Date.now()) this.#rounds.request(dueAt);
      else if (this.#running < DIAGNOSES_AT_ONCE) {
        this.#running++;
        void inspection.read(this.stopped).then(() => {
          this.#running--;
          this.#rounds.request();
          if (!this.stopped.aborted)
            this.#diagnoseDue(inspections.filter((each) => each.isAwaited));
        });
      }
    }
  }

  #screen(): void {
    const coverage = this.#coverage;
    const cluster = coverage.rowsIn('');
    const surroundings = [NODE, NAMESPACE]
      .flatMap((type) => [...rowsOf(cluster, type).values()])
      .flatMap(({ metadata, health }) =>
        health?.state === 'ready' ? [] : [metadata.uid, health?.state],
      )
      .join();
    if (this.#dirty === 'all' || surroundings !== this.#surroundings)
      this.#dirty = new Set([...this.#screenings.keys(), ...coverage.namespaces]);
    this.#surroundings = surroundings;
    // For one namespace, a node matters only through its pods there.
    if (this.options.namespace !== undefined) this.#dirty.delete('');
    if (this.#dirty.size === 0) return;
    for (const namespace of this.#dirty) {
      const hasAll = (type: TypeRef) => coverage.hasAll(type, namespace);
      const rows = coverage.rowsIn(namespace);
      if (rows.size > 0)
        this.#screenings.set(namespace, screen(namespace, rows, { cluster, hasAll }));
      else this.#screenings.delete(namespace);
    }
    this.#dirty.clear();
    const all = [...this.#screenings.values()];
    this.#completed = new Map(
      all.flatMap(({ completed }) => completed).map((row) => [row.metadata.uid, row]),
    );
    this.#inspections.update(
      all.flatMap(({ suspects }) => suspects),
      this.#showsPods ? all.flatMap(({ unclearPods }) => unclearPods) : [],
    );
  }
}

function uncheckedAmong(undecided: readonly Inspection[]): Unchecked[] {
  return [...groupBy(undecided, ({ suspect }) => suspect.type.kind)].map(([kind, all]) => {
    const why = all[0].doubt ?? `Only ${MOST_DIAGNOSED_OF_A_KIND} of a kind are diagnosed.`;
    return { kind, reason: `${count(all.length, 'more', 'more')} may be unhealthy. ${why}` };
  });
}
