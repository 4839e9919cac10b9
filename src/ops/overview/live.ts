import { followDiscovery } from '../browse';
import { LiveLookup, type Cluster } from '../cluster';
import { NAMESPACE, type Disposable } from '../model';
import { SharedReport } from '../problems';
import { capacityOf } from './capacity';
import type { OverviewScope } from './listing';
import type { Overview } from './overview';
import { surveyOf } from './survey';

/** Ages count on, and a certificate comes near its end, without any change on the cluster. */
const TICK_MS = 30_000;

/** Keeps an overview current. Its three parts load side by side, and none waits for another. */
export class LiveOverview implements Disposable {
  readonly #problems: SharedReport;
  readonly #survey: LiveLookup;
  readonly #capacity: LiveLookup;
  readonly #discovering: Disposable;
  readonly #ticking: NodeJS.Timeout;

  constructor(
    private readonly cluster: Cluster,
    private readonly scope: OverviewScope,
    changed: () => void,
  ) {
    this.#problems = new SharedReport(cluster, scope, changed);
    this.#survey = new LiveLookup(cluster, changed);
    this.#capacity = new LiveLookup(cluster, changed);
    this.#discovering = followDiscovery(cluster);
    this.#ticking = setInterval(changed, TICK_MS);
  }

  current(): Overview {
    const { scope } = this;
    const { namespace } = scope;
    const now = Date.now();
    return {
      cluster: this.cluster.alias,
      namespace,
      now,
      report: this.#problems.current(),
      survey: this.#survey.look((lookup) => ({
        ...surveyOf(lookup, scope, now),
        isAbsent: namespace !== undefined && lookup.get({ ...NAMESPACE, name: namespace }) === null,
      })),
      capacity: this.#capacity.look(capacityOf),
    };
  }

  dispose(): void {
    clearInterval(this.#ticking);
    for (const held of [this.#problems, this.#survey, this.#capacity, this.#discovering])
      held.dispose();
  }
}
