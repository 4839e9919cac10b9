import pLimit from 'p-limit';
import {
  countObjects,
  selectionKey,
  type Cluster,
  type ObjectCount,
  type Selection,
} from '../cluster';
import { hasCode, Timer, type Disposable } from '../model';
import { rowView } from './rows';

const RECOUNT_MS = 30_000;
/** Few enough that counting never holds up a list that someone waits for. */
const AT_ONCE = 4;

interface Tally {
  count?: ObjectCount;
  /** The latest request, whose answer alone is taken. */
  request?: Promise<unknown>;
  /** `due` is read when it is next asked for. `followed` and `empty` are kept current by a watch. */
  state: 'due' | 'reading' | 'read' | 'followed' | 'empty' | 'refused';
  whileEmpty?: Disposable;
}

/** How many objects some selections have. It costs the same for 20,000 objects as for one. */
export class ObjectCounts implements Disposable {
  readonly #tallies = new Map<string, Tally>();
  readonly #limit = pLimit(AT_ONCE);
  readonly #ended = new AbortController();
  readonly #recounting = new Timer(() => {
    for (const tally of this.#tallies.values())
      if (tally.state === 'read' || tally.state === 'reading') tally.state = 'due';
    this.changed();
  });

  constructor(
    private readonly cluster: Cluster,
    private readonly changed: () => void,
  ) {}

  /** Undefined until it is known, and while it cannot be read. */
  of(selection: Selection): ObjectCount | undefined {
    const tally = this.#tallyOf(selection);
    if (tally.state === 'due') void this.#read(selection, tally);
    return tally.count;
  }

  /** For rows that are watched anyway, so that the count agrees with them. */
  follow(selection: Selection): Disposable {
    const tally = this.#tallyOf(selection);
    const following = this.cluster.store.subscribeAs(rowView, selection, ({ state, items }) => {
      if (state === 'loading') return;
      const before = tally.count?.amount;
      tally.state = 'followed';
      tally.count = state === 'live' ? { amount: items.size, isPartial: false } : undefined;
      if (tally.count?.amount !== before) this.changed();
    });
    return {
      dispose: () => {
        following.dispose();
        if (tally.state === 'followed') tally.state = 'read';
        this.#recounting.start(RECOUNT_MS);
      },
    };
  }

  /** After a write, which may have added or removed objects. */
  recountSoon(): void {
    this.#recounting.debounce(500);
  }

  dispose(): void {
    this.#ended.abort();
    this.#recounting.dispose();
    for (const { whileEmpty } of this.#tallies.values()) whileEmpty?.dispose();
  }

  #tallyOf(selection: Selection): Tally {
    const tally = this.#tallies.get(selectionKey(selection)) ?? { state: 'due' };
    this.#tallies.set(selectionKey(selection), tally);
    return tally;
  }

  async #read(selection: Selection, tally: Tally): Promise<void> {
    tally.state = 'reading';
    const { signal } = this.#ended;
    const request = (tally.request = this.#limit(countObjects, this.cluster, selection, signal));
    const answer = await request.then(
      (count): Tally => ({ count, state: 'read' }),
      (error: unknown): Tally => ({
        count: undefined,
        state: hasCode(error, 'Forbidden', 'Unauthorized') ? 'refused' : 'read',
      }),
    );
    if (signal.aborted || tally.request !== request || this.#tallyOf(selection).state !== 'reading')
      return;
    Object.assign(tally, answer);
    if (answer.count?.amount === 0 && !answer.count.isPartial) this.#watchEmpty(selection, tally);
    this.#recounting.start(RECOUNT_MS);
    this.changed();
  }

  /** "There are none" must not be out of date, and a watch of nothing carries nothing. */
  #watchEmpty(selection: Selection, tally: Tally): void {
    tally.state = 'empty';
    tally.whileEmpty?.dispose();
    const watched = { ...selection, metadataOnly: true };
    tally.whileEmpty = this.cluster.store.subscribe(watched, ({ state, items }) => {
      if (items.size === 0 && (state === 'loading' || state === 'live')) return;
      tally.whileEmpty?.dispose();
      if (tally.state !== 'empty') return;
      tally.count = undefined;
      tally.state = items.size > 0 ? 'due' : 'read';
      this.#recounting.start(RECOUNT_MS);
      this.changed();
    });
  }
}
