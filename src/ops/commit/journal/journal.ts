import { watch, type FSWatcher } from 'node:fs';
import { mkdir, readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import {
  describeRef,
  Emitter,
  messageOf,
  onceFree,
  OpsError,
  type Disposable,
  type Notice,
} from '../../model';
import { changesOf, type Change, type PastChange, type Plan, type UndoPlan } from '../../plan';
import type { Attempt } from '../write';
import type { PlanRun } from '../run';
import { EntryWriter, FILE_CONCURRENCY, readChanges, unlessGone, type Summary } from './files';
import { fileNameOf, FORMAT, timeOfFile, type IntentLine } from './format';
import { changeLine } from './lines';
import { JournalRecording } from './recording';
import { secretAnnotationsOf, withAnnotations, type SecretAnnotations } from './secret-annotations';
import { fileFault, Summaries, type UnreadableFile } from './summaries';

type Author = Pick<IntentLine, 'origin' | 'client'>;

export interface JournalSettings {
  readonly enabled: boolean;
  readonly maxDays: number;
  readonly maxMegabytes: number;
}

export interface JournalEntry extends Summary {
  /** This window is still making the change. */
  readonly running: boolean;
  readonly undone: boolean;
  /** It is undone as far as it can be, and something of it remains. */
  readonly partlyUndone: boolean;
}

const MOST_ENTRIES = 2000;
const LONGEST_TITLE = 500;
const DAY_MS = 86_400_000;
const PRUNE_EVERY_MS = 60_000;

/** The record of what this user changed, in a folder that all their windows share. */
export class Journal {
  readonly #changed = new Emitter();
  readonly #running = new Set<string>();
  readonly #summaries: Summaries;
  /** By server: the time of the latest change that this window made without a record. */
  readonly #unrecorded = new Map<string, number>();
  /** By id, for the commits of this window. */
  readonly #secretAnnotations = new Map<string, SecretAnnotations>();
  #latestTime = 0;
  #pruned = { time: 0, bytesSince: 0 };

  constructor(
    private readonly folder: string,
    readonly settings: () => JournalSettings,
  ) {
    this.#summaries = new Summaries(folder, () => this.#changed.fire());
  }

  /** The files that `entries` last had to leave out, the newest first. */
  get unreadable(): UnreadableFile[] {
    return this.#summaries.unreadable;
  }

  /**
   * Records what `run` is about to write, and then how each write went. A full disk must not stop
   * someone from repairing a cluster, so a record that fails only gives a warning.
   */
  async record(
    id: string,
    plan: Plan | UndoPlan,
    author: Author,
    run: (onAttempt?: (attempt: Attempt) => void) => Promise<PlanRun>,
  ): Promise<PlanRun & { readonly notices: readonly Notice[] }> {
    const notices: Notice[] = [];
    const warn = (error: unknown) =>
      void notices.push({
        code: 'NotJournalled',
        message: `The journal could not record this, so it might not be possible to undo it: ${messageOf(error)}`,
      });
    const intent = this.#intent(id, plan, author);
    const changes = changesOf(plan);
    this.#running.add(id);
    try {
      const writer = this.settings().enabled && (await this.#begin(intent, changes).catch(warn));
      if (!writer) {
        this.#unrecorded.set(intent.server, Date.parse(intent.time));
        return { ...(await run()), notices };
      }
      this.#changed.fire();
      const recording = new JournalRecording(writer, changes);
      const made = await run((attempt) => recording.add(attempt));
      await recording
        .end(made.attempts)
        .finally(() => writer.close())
        .catch(warn);
      const annotations = secretAnnotationsOf(made.attempts);
      if (annotations.size > 0) this.#secretAnnotations.set(id, annotations);
      await this.#pruneIfDue(writer.written);
      return { ...made, notices };
    } finally {
      this.#running.delete(id);
      this.#changed.fire();
    }
  }

  async #begin(intent: IntentLine, changes: readonly Change[]): Promise<EntryWriter> {
    await this.#makeFolder();
    const writer = await EntryWriter.create(this.#pathOf(intent), this.#mostBytes / 2);
    try {
      await writer.append([intent, ...changes.map(changeLine)]);
      return writer;
    } catch (error) {
      await writer.empty().finally(() => writer.close());
      throw error;
    }
  }

  /** The newest first. */
  async entries(): Promise<JournalEntry[]> {
    await this.#pruneIfDue(0);
    const names = await this.#names();
    this.#summaries.keepOnly(names);
    const summaries = await this.#summaries.of(names);
    const undos = new Map<string | undefined, Summary>();
    return summaries
      .filter((summary) => summary !== undefined)
      .map((summary) => {
        const undo = undos.get(summary.id);
        // An undo counts once all of it went through, and until it is undone in turn.
        if (isComplete(summary) && !undo && !undos.has(summary.undoes))
          undos.set(summary.undoes, summary);
        return { ...summary, running: this.#running.has(summary.id), ...undoneBy(summary, undo) };
      });
  }

  /** Whether a change to the entry's server may have followed it without being recorded. */
  async hasGapAfter({ time, server }: JournalEntry): Promise<boolean> {
    const since = Date.parse(time);
    if (!this.settings().enabled || (this.#unrecorded.get(server) ?? 0) > since) return true;
    const later = (await this.#names()).filter((name) => (timeOfFile(name) ?? 0) > since);
    return (await this.#summaries.of(later)).includes(undefined);
  }

  /** When the entry's commit was last seen at work, in milliseconds since 1970. */
  async lastSignOf(entry: JournalEntry): Promise<number> {
    return (await stat(this.#pathOf(entry)).catch(unlessGone))?.mtimeMs ?? 0;
  }

  async changesOf(entry: JournalEntry): Promise<PastChange[]> {
    const path = this.#pathOf(entry);
    const changes = await onceFree(() => readChanges(path).catch(unlessGone)).catch(
      (error: unknown) => {
        throw fileFault('read', path, error);
      },
    );
    if (changes) return changes;
    throw new OpsError('NotFound', `"${entry.title}" is no longer in the journal.`);
  }

  /** `changesOf` for an undo, and never for showing. */
  async undoableChangesOf(entry: JournalEntry): Promise<PastChange[]> {
    const changes = await this.changesOf(entry);
    const annotations = this.#secretAnnotations.get(entry.id);
    return annotations ? changes.map((past) => withAnnotations(past, annotations)) : changes;
  }

  async clear(): Promise<number> {
    this.#secretAnnotations.clear();
    const names = await this.#names();
    await this.#remove(names);
    return names.length;
  }

  /** Calls `listener` when this window or another one has written to the journal. */
  follow(listener: () => void): Disposable {
    const own = this.#changed.event(listener);
    const watching: Promise<FSWatcher | undefined> = this.#makeFolder()
      .then(() => watch(this.folder, { persistent: false }, listener).on('error', listener))
      .catch(() => undefined);
    return {
      dispose: () => {
        own.dispose();
        void watching.then((watcher) => watcher?.close());
      },
    };
  }

  #intent(id: string, plan: Plan | UndoPlan, { origin, client }: Author): IntentLine {
    // Commits within one millisecond must still be undone in order.
    this.#latestTime = Math.max(Date.now(), this.#latestTime + 1);
    const title = plan.title.slice(0, LONGEST_TITLE);
    const ref = changesOf(plan)[0]?.ref;
    return {
      line: 'intent',
      format: FORMAT,
      id,
      time: new Date(this.#latestTime).toISOString(),
      cluster: plan.cluster.alias,
      server: plan.cluster.connection.server,
      verb: plan.verb,
      title,
      briefTitle: ref && title.replace(describeRef(ref), () => ref.name),
      origin,
      client,
      ...('undoes' in plan && { undoes: plan.undoes, leaves: plan.leaves }),
    };
  }

  #pathOf(intent: IntentLine): string {
    return join(this.folder, fileNameOf(intent));
  }

  get #mostBytes(): number {
    return this.settings().maxMegabytes * 2 ** 20;
  }

  #makeFolder(): Promise<unknown> {
    return mkdir(this.folder, { recursive: true, mode: 0o700 });
  }

  async #names(): Promise<string[]> {
    const names = (await readdir(this.folder).catch(unlessGone)) ?? [];
    return names
      .filter((name) => timeOfFile(name) !== undefined)
      .sort()
      .reverse();
  }

  /** Measuring every file after every save would cost more than the save. */
  async #pruneIfDue(written: number): Promise<void> {
    const now = Date.now();
    this.#pruned.bytesSince += written;
    if (now - this.#pruned.time < PRUNE_EVERY_MS && this.#pruned.bytesSince < this.#mostBytes / 20)
      return;
    this.#pruned = { time: now, bytesSince: 0 };
    // A file that cannot be deleted now, as on Windows while a scanner holds it, goes next time.
    await this.#prune(now).catch(() => undefined);
  }

  async #prune(now: number): Promise<void> {
    const names = await this.#names();
    const sizes = await pLimit(FILE_CONCURRENCY).map(
      names,
      async (name) => (await stat(join(this.folder, name)).catch(unlessGone))?.size ?? 0,
    );
    const oldest = now - this.settings().maxDays * DAY_MS;
    let room = this.#mostBytes;
    const surplus = names.filter((name, index) => {
      room -= sizes[index] ?? 0;
      return (room < 0 && index > 0) || index >= MOST_ENTRIES || (timeOfFile(name) ?? 0) < oldest;
    });
    if (surplus.length > 0) await this.#remove(surplus);
  }

  /** A file that cannot be deleted keeps no other from it. */
  async #remove(names: readonly string[]): Promise<void> {
    const faults = await pLimit(FILE_CONCURRENCY).map(names, (name) => {
      const path = join(this.folder, name);
      return rm(path, { force: true }).catch((error: unknown) => fileFault('deleted', path, error));
    });
    this.#changed.fire();
    const fault = faults.find((each) => each instanceof OpsError);
    if (fault) throw fault;
  }
}

function isComplete({ ended, actions = {} }: Summary): boolean {
  return ended !== undefined && !(actions.failed ?? actions.skipped ?? actions.unknown);
}

function undoneBy({ ended = '', actions }: Summary, undo: Summary | undefined) {
  // An undo cannot have taken back what another window wrote after it.
  const counts = undo !== undefined && ended <= undo.time;
  // The first release did not say what an undo leaves, and left all that was unknown.
  const isWhole = !(undo?.leaves ?? actions?.unknown);
  return { undone: counts && isWhole, partlyUndone: counts && !isWhole };
}
