import {
  backoffMs,
  delay,
  Emitter,
  hasCode,
  OpsError,
  qualifiedName,
  Timer,
  toOpsError,
} from '../model';
import type { Item } from './view';
import type { Update, Watcher } from './watcher';

/** `stale` still has the last known items. `loading` has those of the pages read so far. */
export type FeedState = 'loading' | 'live' | 'stale' | 'failed';

export interface Feed<T> {
  readonly state: FeedState;
  /** Why it is stale or failed. */
  readonly error?: OpsError;
  /** By `namespace/name`. An item is replaced, never changed. */
  readonly items: ReadonlyMap<string, T>;
}

/** An item came, went or was replaced. After a new list, every item counts as replaced. */
export interface ItemChange<T> {
  readonly before?: T;
  readonly after?: T;
}

/** A server that is starting refuses for a moment, so a feed that once worked tries a few times. */
const REFUSALS_TOLERATED = 8;
const LONGEST_PAUSE_MS = 5000;
/** The transport waits out a server that stalls or throttles, and meanwhile nothing is heard. */
const LONGEST_SILENCE_MS = 4000;
/** A watch that resumes is open before it has told what was missed. */
const CATCHING_UP_MS = 300;

/** Keeps the items of one watcher, and restarts it with backoff when it fails. */
export class LiveFeed<T extends Item> implements Feed<T> {
  state: FeedState = 'loading';
  error?: OpsError;
  items = new Map<string, T>();
  /** It has given up, and only a new feed tries again. */
  ended = false;

  readonly #changed = new Emitter<readonly ItemChange<T>[]>();
  readonly onDidChange = this.#changed.event;
  #incoming = this.items;
  #loaded = false;
  #liveSince = 0;
  readonly #silence = new Timer(() => this.#fallSilent());
  readonly #catchingUp = new Timer(() => this.#publish('live', []));

  async run(open: () => Promise<Watcher<T>>, signal: AbortSignal): Promise<void> {
    let watcher: Watcher<T> | undefined;
    let failures = 0;
    let refusals = 0;
    while (!this.ended) {
      try {
        if (this.error) await delay(backoffMs(failures++, 250, LONGEST_PAUSE_MS), signal);
        watcher ??= await open();
        for await (const update of watcher.updates(signal)) this.#accept(update);
      } catch (error) {
        this.#stopTimers();
        if (this.state === 'live' && Date.now() - this.#liveSince > LONGEST_PAUSE_MS)
          failures = refusals = 0;
        const isFatal = isRefusal(error) && (!this.#loaded || ++refusals > REFUSALS_TOLERATED);
        this.ended = signal.aborted || isFatal;
        this.#publish(this.#loaded && !this.ended ? 'stale' : 'failed', [], toOpsError(error));
      }
    }
  }

  #accept(update: Update<T>): void {
    if (update.type === 'asking') {
      if (this.state === 'live') this.#silence.start(LONGEST_SILENCE_MS);
      return;
    }
    if (update.type === 'changes') {
      const changes = update.changes.map(({ item, deleted }) => file(this.items, item, deleted));
      if (this.state === 'live') this.#stopTimers();
      else this.#catchingUp.start(CATCHING_UP_MS);
      if (changes.length > 0) this.#publish(this.state, changes, this.error);
      return;
    }
    if (update.first) this.#incoming = new Map();
    const added = update.items.map((item) => file(this.#incoming, item));
    // The first list shows page by page. A later one is swapped in whole, so nothing blinks.
    if (this.#loaded && !update.last) return;
    const changes =
      this.items === this.#incoming ? added : changesBetween(this.items, this.#incoming);
    this.items = this.#incoming;
    this.#loaded = update.last;
    this.#publish(update.last ? 'live' : 'loading', changes);
  }

  #fallSilent(): void {
    this.#stopTimers();
    this.#publish('stale', [], slowServer());
  }

  #stopTimers(): void {
    this.#silence.cancel();
    this.#catchingUp.cancel();
  }

  #publish(state: FeedState, changes: readonly ItemChange<T>[], error?: OpsError): void {
    if (state === 'live') this.#stopTimers();
    if (state === 'live' && this.state !== 'live') this.#liveSince = Date.now();
    this.state = state;
    this.error = error;
    this.#changed.fire(changes);
  }
}

export function slowServer(): OpsError {
  return new OpsError('Timeout', 'The server is slow to answer, or is rejecting requests.');
}

function file<T extends Item>(items: Map<string, T>, item: T, deleted = false): ItemChange<T> {
  const key = qualifiedName(item.metadata);
  const before = items.get(key);
  if (deleted) items.delete(key);
  else items.set(key, item);
  return deleted ? { before: before ?? item } : { before, after: item };
}

function changesBetween<T>(
  old: ReadonlyMap<string, T>,
  fresh: ReadonlyMap<string, T>,
): ItemChange<T>[] {
  return [...new Set([...old.keys(), ...fresh.keys()])].map((key) => ({
    before: old.get(key),
    after: fresh.get(key),
  }));
}

function isRefusal(error: unknown): boolean {
  return (
    hasCode(
      error,
      'Unauthorized',
      'Forbidden',
      'NotFound',
      'Rejected',
      'InvalidConfig',
      'InvalidArgument',
      'Cancelled',
    ) && !error.awaitsLogin
  );
}
