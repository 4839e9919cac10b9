import { traced } from '../around';
import type { Cluster } from '../cluster';
import { withLogs, type Diagnosis, type Verdict } from '../health';
import { OpsError, Throttler, withDeadline, type Disposable, type Ref } from '../model';
import type { PageAction } from './sections';
import { logKeyOf, type Background } from './verdict';

export type FindRemedies = (ref: Ref, diagnosis: Diagnosis) => Promise<readonly PageAction[]>;

const PAUSE_MS = 2000;
const DEADLINE_SECONDS = 5;

/** Reads the logs, changes and remedies that go with one object's verdict, again whenever that changes. */
export class LiveBackground implements Disposable {
  readonly #reads = new Throttler(() => void this.#read(), PAUSE_MS);
  readonly #reading = new AbortController();
  #isReading = false;
  #wanted?: { readonly verdict: Verdict; readonly key: string };
  #latest?: Background;

  constructor(
    private readonly cluster: Cluster,
    private readonly ref: Ref,
    private readonly findRemedies: FindRemedies,
    private readonly changed: () => void,
  ) {}

  /** The latest that is known. A healthy object has none, and costs no read. */
  of(verdict: Verdict): Background | undefined {
    const { health, findings } = verdict;
    const key = JSON.stringify([health.state, findings]);
    if (findings.length === 0 && health.state !== 'progressing' && health.state !== 'failed') {
      this.#wanted = this.#latest = undefined;
    } else if (key !== this.#wanted?.key) {
      this.#wanted = { verdict, key };
      this.#reads.request();
    }
    return this.#latest;
  }

  dispose(): void {
    this.#reads.dispose();
    this.#reading.abort();
  }

  async #read(): Promise<void> {
    const wanted = this.#wanted;
    if (!wanted || this.#isReading) return;
    const { signal } = this.#reading;
    const late = () => new OpsError('Timeout', 'The logs and revisions took too long to read.');
    this.#isReading = true;
    const found = await withDeadline(DEADLINE_SECONDS, late, signal, (until) =>
      this.#backgroundOf(wanted.verdict, until),
    ).catch(() => undefined);
    this.#isReading = false;
    // The verdict stands without it, and a read that failed is tried again.
    if (!found || this.#wanted !== wanted) this.#reads.request();
    if (!found || !this.#wanted || signal.aborted) return;
    this.#latest = found;
    this.changed();
  }

  async #backgroundOf(verdict: Verdict, signal: AbortSignal): Promise<Background> {
    const { cluster, ref } = this;
    const diagnosis = await withLogs(cluster, verdict, signal);
    const [{ changes }, remedies] = await Promise.all([
      traced(cluster, ref, diagnosis, signal),
      this.findRemedies(ref, diagnosis),
    ]);
    const logs = diagnosis.findings.map((finding, index) => {
      const added = finding.evidence.slice(verdict.findings[index]?.evidence.length);
      return [logKeyOf(finding), added] as const;
    });
    return { logs: new Map(logs.filter(([, lines]) => lines.length > 0)), changes, remedies };
  }
}
