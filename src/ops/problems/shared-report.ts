import type { Cluster } from '../cluster';
import { NAMESPACE, onAbort, sameKind, type Disposable, type Ref } from '../model';
import type { CoverageOptions } from './coverage';
import { ProblemMonitor, type ProblemReport } from './monitor';
import { runningMonitor } from './verdicts';

/** The problems of a cluster or a namespace: from Needs Attention's monitor while that serves, else from its own. */
export class SharedReport implements Disposable {
  readonly #shared?: ProblemMonitor;
  readonly #listening: readonly Disposable[];
  #own?: ProblemMonitor;

  constructor(
    private readonly cluster: Cluster,
    private readonly options: CoverageOptions,
    private readonly changed: () => void,
  ) {
    const shared = (this.#shared = runningMonitor(cluster, options.namespace));
    this.#listening = shared ? [shared.onDidReport(changed), onAbort(shared.stopped, changed)] : [];
  }

  current(): ProblemReport {
    const [shared, { namespace }] = [this.#shared, this.options];
    if (shared && !shared.stopped.aborted && !this.#own) {
      const { report } = shared;
      if (namespace === undefined) return report;
      // What is unchecked on the cluster may well be readable in this namespace.
      if (report.unchecked.length === 0) return within(namespace, report);
    }
    this.#own ??= new ProblemMonitor(this.cluster, this.options, this.changed);
    return this.#own.report;
  }

  dispose(): void {
    for (const each of this.#listening) each.dispose();
    this.#own?.dispose();
  }
}

function within(namespace: string, report: ProblemReport): ProblemReport {
  const isHere = (ref: Ref) => (sameKind(ref, NAMESPACE) ? ref.name : ref.namespace) === namespace;
  const problems = report.problems.filter(({ ref, affected }) => [ref, ...affected].some(isHere));
  return { ...report, problems };
}
