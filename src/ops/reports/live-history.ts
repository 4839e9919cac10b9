import { timelineOf, usersOf, type OwnChange } from '../around';
import { lookUpOnce, namedAs } from '../cluster';
import {
  NoPrometheus,
  readUsageHistory,
  SUGGESTION_BASIS,
  type HistoryOptions,
  type PrometheusAccess,
} from '../metrics';
import {
  HPA,
  isAmong,
  sameKind,
  KINDS_WITH_RESOURCES,
  refOf,
  Timer,
  toOpsError,
  type Disposable,
  type KubeObject,
  type OpsError,
} from '../model';
import type { PastUsage } from './history';

export interface HistorySources extends Pick<PrometheusAccess, 'forward'> {
  readonly ownChanges: () => Promise<readonly OwnChange[]>;
}

const SHORTEST_PAUSE_SECONDS = 60;
/** A chart is read again when about this share of it is new. */
const READS_PER_SPAN = 120;
/** The journal and the ReplicaSets follow a write by a moment. */
const AFTER_A_CHANGE_MS = 2000;

/** Reads one object's history now and again, until it is disposed. What was read stays. */
export class LiveHistory implements Disposable {
  latest?: PastUsage;
  problem?: OpsError;
  readonly #timer = new Timer(() => void this.#read());
  #wanted?: { readonly object: KubeObject; readonly sinceSeconds: number };
  #reading?: AbortController;

  constructor(
    private readonly access: PrometheusAccess & HistorySources,
    private readonly changed: () => void,
  ) {}

  follow(object: KubeObject, sinceSeconds: number): void {
    const last = this.#wanted;
    this.#wanted = { object, sinceSeconds };
    if (last?.sinceSeconds !== sinceSeconds) this.#timer.debounce(0);
    else if (last.object.metadata.generation !== object.metadata.generation)
      this.#timer.debounce(AFTER_A_CHANGE_MS);
  }

  /** `follow` starts it again. */
  dispose(): void {
    this.#timer.cancel();
    this.#reading?.abort();
    this.#wanted = undefined;
  }

  async #read(): Promise<void> {
    if (!this.#wanted) return;
    const { object, sinceSeconds } = this.#wanted;
    this.#reading?.abort();
    const { signal } = (this.#reading = new AbortController());
    const ref = refOf(this.access.cluster.alias, object);
    const read = (options: HistoryOptions) =>
      readUsageHistory(this.access, ref, { ...options, trustsAbsence: true }, signal);
    try {
      // Alone at first, so that a cluster without Prometheus is asked nothing more.
      const { source, series: highest } = await read({ sinceSeconds, acrossPods: 'max' });
      const [{ series: average }, surroundings] = await Promise.all([
        read({ sinceSeconds, acrossPods: 'avg' }),
        this.#surroundingsOf(object, signal),
      ]);
      const to = Date.now() / 1000;
      const range = [to - sinceSeconds, to] as const;
      this.latest = { ...this.latest, source, range, highest, average, ...surroundings };
      this.problem = undefined;
      if (!this.latest.basis && isAmong(object, KINDS_WITH_RESOURCES)) {
        this.changed();
        const { series: basis } = await read(SUGGESTION_BASIS);
        this.latest = { ...this.latest, basis };
      }
    } catch (error) {
      if (signal.aborted) return;
      this.problem = toOpsError(error);
      if (error instanceof NoPrometheus) this.latest = undefined;
    }
    if (signal.aborted) return;
    this.#timer.start(1000 * Math.max(SHORTEST_PAUSE_SECONDS, sinceSeconds / READS_PER_SPAN));
    this.changed();
  }

  async #surroundingsOf(
    object: KubeObject,
    signal: AbortSignal,
  ): Promise<Pick<PastUsage, 'timeline' | 'autoscaler'>> {
    const own = await this.access.ownChanges();
    const { found } = await lookUpOnce(this.access.cluster, signal, (lookup) => {
      const named = namedAs(object);
      const users = isAmong(object, KINDS_WITH_RESOURCES) ? usersOf([named], lookup)(named) : [];
      return {
        timeline: timelineOf(object, { own }, lookup),
        autoscaler: users.find((user) => sameKind(user.named, HPA))?.named.name,
      };
    });
    return found;
  }
}
