import { setMaxListeners } from 'node:events';
import { requireObject, type Cluster } from '../cluster';
import {
  abortable,
  count,
  CRON_JOB,
  groupBy,
  groupKind,
  hasCode,
  NAMESPACE,
  NODE,
  POD,
  qualifiedName,
  WORKLOAD_KINDS,
  type Disposable,
} from '../model';
import { Coverage, type CoverageOptions, type Unchecked } from './coverage';
import { Inspection } from './inspection';
import { foldIntoCauses, worstFirst, type ExaminedProblem, type Problem } from './problem';
import { ReleaseProblems } from './releases';
import { hasFailed, suspectsIn, type Suspect } from './suspects';

/** Changes that come faster than this are taken together. */
const PACE_MS = 100;
const DIAGNOSES_AT_ONCE = 10;
/** An outage must not be met with thousands of requests. */
const MOST_DIAGNOSED_OF_A_KIND = 100;
/** Until these are listed, a pod cannot be put under its cause. */
const CAUSES_OF_PODS = [NODE, CRON_JOB, ...WORKLOAD_KINDS];

export interface ProblemReport {
  /** Worst first. */
  readonly problems: readonly ExaminedProblem[];
  readonly unchecked: readonly Unchecked[];
  /** More may be found at any moment. */
  readonly isChecking: boolean;
  /** Some of it is the last that was known, or could not be read. */
  readonly isStale: boolean;
}

/** What is wrong on a cluster now. It shares the store's watches, and diagnoses only what looks unwell. */
export class ProblemMonitor implements Disposable {
  report: ProblemReport = { problems: [], unchecked: [], isChecking: true, isStale: false };

  readonly #stopped = new AbortController();
  readonly #coverage: Coverage;
  readonly #releases: ReleaseProblems;
  readonly #suspects = new Map<string, Suspect[]>();
  #inspections = new Map<string, Inspection>();
  #dirty: Set<string> | 'all' = 'all';
  /** The lost nodes and terminating namespaces, on which the suspects of every namespace depend. */
  #surroundings = '';
  #running = 0;
  #timer?: NodeJS.Timeout;
  #nextRound = Infinity;
  #lastRound = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly options: CoverageOptions,
    private readonly changed: (report: ProblemReport) => void,
  ) {
    setMaxListeners(0, this.#stopped.signal);
    this.#coverage = new Coverage(cluster, options, (namespace) => {
      if (namespace === undefined) this.#dirty = 'all';
      else if (this.#dirty !== 'all') this.#dirty.add(namespace);
      this.#roundAt(0);
    });
    this.#releases = new ReleaseProblems(cluster, options, () => this.#roundAt(0));
  }

  dispose(): void {
    this.#stopped.abort();
    clearTimeout(this.#timer);
    this.#coverage.dispose();
    this.#releases.dispose();
  }

  #roundAt(wanted: number): void {
    const time = Math.max(wanted, this.#lastRound + PACE_MS);
    if (time >= this.#nextRound || this.#stopped.signal.aborted) return;
    clearTimeout(this.#timer);
    this.#nextRound = time;
    this.#timer = setTimeout(() => this.#round(), Math.max(0, time - Date.now()));
  }

  #round(): void {
    this.#nextRound = Infinity;
    if (!this.#coverage.isLoading(CAUSES_OF_PODS)) this.#findSuspects();
    const byKind = groupBy(this.#inspections.values(), ({ ref }) => groupKind(ref));
    const ranked = [...byKind.values()].map((all) => all.sort(failuresFirst));
    const chosen = ranked
      .flatMap((all) => all.slice(0, MOST_DIAGNOSED_OF_A_KIND))
      .sort(failuresFirst);
    const surplus = ranked.flatMap((all) => all.slice(MOST_DIAGNOSED_OF_A_KIND));
    const found = new Map([
      ...chosen.map((each) => [each, each.problem(false)] as const),
      ...surplus.map((each) => [each, each.problem(true)] as const),
    ]);
    const undecided = [...chosen.filter(({ doubt }) => doubt), ...surplus].filter(
      (each) => !found.get(each),
    );
    this.report = {
      problems: [
        ...foldIntoCauses([...found.values()].filter((each) => each !== undefined)),
        ...this.#releases.problems,
      ].sort(worstFirst),
      unchecked: [
        ...this.#coverage.unchecked,
        ...this.#releases.unchecked,
        ...uncheckedAmong(undecided),
      ],
      isStale: this.#coverage.isStale,
      isChecking:
        this.#coverage.isLoading() ||
        this.#releases.isLoading ||
        (this.report.isChecking && chosen.some(({ isAwaited }) => isAwaited)),
    };
    this.#lastRound = Date.now();
    this.#diagnoseDue(chosen);
    this.changed(this.report);
  }

  #diagnoseDue(inspections: readonly Inspection[]): void {
    for (const inspection of inspections) {
      const { dueAt } = inspection;
      if (dueAt > Date.now()) this.#roundAt(dueAt);
      else if (this.#running < DIAGNOSES_AT_ONCE) {
        this.#running++;
        void inspection.diagnose(this.#stopped.signal).then(() => {
          this.#running--;
          this.#roundAt(0);
          if (!this.#stopped.signal.aborted)
            this.#diagnoseDue(inspections.filter((each) => each.isAwaited));
        });
      }
    }
  }

  #findSuspects(): void {
    const coverage = this.#coverage;
    const cluster = coverage.rowsIn('');
    const surroundings = [NODE, NAMESPACE]
      .flatMap((type) => [...(cluster.get(groupKind(type))?.rows.values() ?? [])])
      .flatMap(({ metadata, health }) =>
        health?.state === 'ready' ? [] : [metadata.uid, health?.state],
      )
      .join();
    if (this.#dirty === 'all' || surroundings !== this.#surroundings)
      this.#dirty = new Set([...this.#suspects.keys(), ...coverage.namespaces]);
    this.#surroundings = surroundings;
    // For one namespace, a node matters only through its pods there.
    if (this.options.namespace !== undefined) this.#dirty.delete('');
    if (this.#dirty.size === 0) return;
    for (const namespace of this.#dirty) {
      const around = { cluster, hasAllPods: coverage.hasAll(POD, namespace) };
      const suspects = suspectsIn(namespace, coverage.rowsIn(namespace), around);
      if (suspects.length > 0) this.#suspects.set(namespace, suspects);
      else this.#suspects.delete(namespace);
    }
    this.#dirty.clear();
    this.#inspect([...this.#suspects.values()].flat());
  }

  /** A lost node is a suspect in each namespace that has pods on it. */
  #inspect(suspects: readonly Suspect[]): void {
    const parts = groupBy(
      suspects,
      ({ type, row }) => row.metadata.uid ?? `${groupKind(type)} ${qualifiedName(row.metadata)}`,
    );
    const before = this.#inspections;
    this.#inspections = new Map();
    for (const [key, all] of parts) {
      const suspect =
        all.length === 1
          ? all[0]
          : { ...all[0], affected: all.flatMap(({ affected }) => affected) };
      const inspection =
        before.get(key) ?? new Inspection(this.cluster, suspect, !this.report.isChecking);
      inspection.suspect = suspect;
      this.#inspections.set(key, inspection);
    }
  }
}

function failuresFirst(a: Inspection, b: Inspection): number {
  const rank = ({ suspect }: Inspection) =>
    Number(hasFailed(suspect) || suspect.affected.some(hasFailed));
  return rank(b) - rank(a);
}

function uncheckedAmong(undecided: readonly Inspection[]): Unchecked[] {
  return [...groupBy(undecided, ({ ref }) => ref.kind)].map(([kind, all]) => {
    const why = all[0].doubt ?? `Only ${MOST_DIAGNOSED_OF_A_KIND} of a kind are diagnosed.`;
    return { kind, reason: `${count(all.length, 'more', 'more')} may be unwell. ${why}` };
  });
}

/** Checks once. */
export async function findProblems(
  cluster: Cluster,
  options: CoverageOptions,
  signal: AbortSignal,
): Promise<{ problems: Problem[]; unchecked: readonly Unchecked[] }> {
  await cluster.discovery.refresh(signal);
  let monitor: ProblemMonitor | undefined;
  const checked = new Promise<ProblemReport>((resolve) => {
    monitor = new ProblemMonitor(
      cluster,
      options,
      (report) => report.isChecking || resolve(report),
    );
  });
  const { problems, unchecked } = await abortable(checked, signal).finally(() =>
    monitor?.dispose(),
  );
  if (problems.length === 0 && options.namespace !== undefined)
    await refuseIfAbsent(cluster, options.namespace, signal);
  return {
    problems: problems.map(({ ref, severity, cause, reason, since, affected }) => ({
      ref,
      severity,
      cause,
      reason,
      since,
      affected,
    })),
    unchecked,
  };
}

/** A misspelt namespace lists as empty, which would pass for healthy. */
async function refuseIfAbsent(cluster: Cluster, name: string, signal: AbortSignal): Promise<void> {
  await requireObject(cluster, { ...NAMESPACE, name }, signal).catch((error: unknown) => {
    if (!hasCode(error, 'Forbidden')) throw error;
  });
}
