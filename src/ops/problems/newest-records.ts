import pLimit from 'p-limit';
import type { Cluster } from '../cluster';
import { readRecord, summaryOfRelease, type ReleaseRevision, type ReleaseSummary } from '../helm';
import { toOpsError, type OpsError } from '../model';

const READS_AT_ONCE = 8;
const RETRY_MS = 30_000;

export type RecordReading =
  | { readonly state: 'reading' | 'damaged' }
  | { readonly state: 'read'; readonly summary: ReleaseSummary }
  | { readonly state: 'unread'; readonly error: OpsError; readonly retryAt: number };

interface Entry {
  reading: RecordReading;
  readonly waiting: Set<() => void>;
}

/** What the newest record of each release holds, less its values. Each version of one is read once. */
export class NewestRecords {
  static readonly #ofClusters = new WeakMap<Cluster, NewestRecords>();
  /** Entries are small, and one is added only when a record is written. */
  readonly #entries = new Map<string, Entry>();
  readonly #inTurn = pLimit(READS_AT_ONCE);

  private constructor(private readonly cluster: Cluster) {}

  static of(cluster: Cluster): NewestRecords {
    const records = this.#ofClusters.get(cluster) ?? new NewestRecords(cluster);
    this.#ofClusters.set(cluster, records);
    return records;
  }

  /** If it is still being read, `changed` is called once that has ended. */
  look(newest: ReleaseRevision, changed: () => void): RecordReading {
    const key = `${newest.uid ?? ''} ${newest.stamp}`;
    const known = this.#entries.get(key);
    const isDue = known?.reading.state === 'unread' && known.reading.retryAt <= Date.now();
    const entry = known && !isDue ? known : this.#start(key, newest);
    if (entry.reading.state === 'reading') entry.waiting.add(changed);
    return entry.reading;
  }

  #start(key: string, newest: ReleaseRevision): Entry {
    const entry: Entry = { reading: { state: 'reading' }, waiting: new Set() };
    this.#entries.set(key, entry);
    void this.#inTurn(async () => {
      entry.reading = await this.#read(newest);
      for (const changed of entry.waiting) changed();
      entry.waiting.clear();
    });
    return entry;
  }

  async #read(newest: ReleaseRevision): Promise<RecordReading> {
    try {
      const record = await readRecord(this.cluster, newest, this.cluster.connection.closed);
      return { state: 'read', summary: summaryOfRelease(newest, record) };
    } catch (thrown) {
      const error = toOpsError(thrown);
      // The server's own failures have the same code, and a status.
      if (error.code === 'Failed' && !error.status) return { state: 'damaged' };
      return { state: 'unread', error, retryAt: Date.now() + RETRY_MS };
    }
  }
}
