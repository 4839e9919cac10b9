import type { Row } from '../browse';
import type { Cluster } from '../cluster';
import { graceMs, readVerdict, type Verdict } from '../health';
import { OpsError, POD, sameKind, toOpsError, withDeadline, type Ref } from '../model';
import { hasFailed, is, refOfListed, type ListedObject, type Suspect } from './listed';

const DIAGNOSIS_SECONDS = 20;
/** A pod this young is only starting. */
const START_MS = 3000;
/** How soon a suspect whose rows have changed is diagnosed again, and how soon one that is at fault. */
const AFTER_CHANGE_MS = 400;
const AFTER_CHANGE_IF_AT_FAULT_MS = 5000;
/** Some faults show only in events, which are not watched. */
const SHORTEST_POLL_MS = 2000;
const LONGEST_POLL_MS = 60_000;
/** No row tells that a container has stopped crashing, or that what a pod mounts has come. */
const RECOVERY_POLL_MS = 10_000;

const hasSameRow = ({ row: a }: ListedObject, { row: b }: ListedObject) =>
  (a.completes ?? a) === (b.completes ?? b);
const isPairwise = <T>(test: (a: T, b: T) => boolean, a: readonly T[] = [], b: readonly T[] = []) =>
  a.length === b.length && a.every((each, at) => test(each, b[at] as T));
const hasSameBasis = (a: Suspect, b: Suspect) =>
  hasSameRow(a, b) &&
  isPairwise(hasSameRow, a.affected, b.affected) &&
  isPairwise(Object.is, a.related, b.related);
const timeOf = (timestamp: string | undefined) => Date.parse(timestamp ?? '') || 0;

/** One suspect, for as long as it is one: when to read its verdict, and what that was. */
export class Inspection {
  verdict?: Verdict;
  /** Why the last reading failed. */
  error?: OpsError;
  /** The earliest that was told of its present fault. A fault that comes in waves keeps its age. */
  since?: string;
  #suspect: Suspect;
  #readAt = 0;
  #isRunning = false;
  /** Counts the changes to its rows. */
  #version = 0;
  #versionRead = -1;
  readonly #openedAt = Date.now();

  constructor(
    private readonly cluster: Cluster,
    suspect: Suspect,
  ) {
    this.#suspect = suspect;
  }

  get ref(): Ref {
    return refOfListed(this.cluster.alias, this.#suspect);
  }

  get suspect(): Suspect {
    return this.#suspect;
  }

  set suspect(suspect: Suspect) {
    if (!hasSameBasis(this.#suspect, suspect)) this.#version++;
    this.#suspect = suspect;
  }

  /** Whether a first reading is due or under way. */
  get isAwaited(): boolean {
    return this.#readAt === 0 && this.#notBefore() <= Date.now();
  }

  get isOutdated(): boolean {
    return this.#versionRead !== this.#version;
  }

  /** Nothing is wrong with it, and nothing can be until its rows change. */
  get isCleared(): boolean {
    if (!this.verdict) return false;
    const { health, findings } = this.verdict;
    const isQuiet = findings.every(({ tentative, cause }) => tentative && cause !== 'RecentCrash');
    return health.state === 'ready' && isQuiet && !this.isOutdated && !this.error;
  }

  /** Why it may be at fault though nothing was found. */
  get doubt(): string | undefined {
    if (this.error) return this.error.code === 'NotFound' ? undefined : this.error.message;
    const { health, findings = [] } = this.verdict ?? {};
    return health?.state === 'ready'
      ? undefined
      : findings.find(({ isCaveat }) => isCaveat)?.evidence[0];
  }

  /** When it should next be read. */
  get dueAt(): number {
    if (this.#isRunning || this.isCleared) return Infinity;
    if (this.#readAt === 0) return this.#notBefore();
    const { fault, findings = [] } = this.verdict ?? {};
    if (this.isOutdated)
      return this.#readAt + (fault ? AFTER_CHANGE_IF_AT_FAULT_MS : AFTER_CHANGE_MS);
    const backedOff = Math.max(SHORTEST_POLL_MS, (this.#readAt - this.#openedAt) / 2);
    const isRestarting = [this.#suspect, ...this.#suspect.affected].some(
      (each) => each.row.keepsRestarting && is('ready')(each),
    );
    const mayRecover = isRestarting || fault?.cause === 'MissingConfig';
    const pause = fault && !this.error ? (mayRecover ? RECOVERY_POLL_MS : Infinity) : backedOff;
    const graceEnds = fault
      ? []
      : findings.map(({ due }) => timeOf(due)).filter((due) => due > this.#readAt);
    return Math.min(this.#readAt + Math.min(pause, LONGEST_POLL_MS), ...graceEnds);
  }

  async read(until: AbortSignal): Promise<void> {
    this.#isRunning = true;
    const [version, started] = [this.#version, Date.now()];
    const late = () => new OpsError('Timeout', 'The diagnosis took too long.');
    try {
      const { verdict } = await withDeadline(DIAGNOSIS_SECONDS, late, until, (signal) =>
        readVerdict(this.cluster, this.ref, signal),
      );
      this.verdict = verdict;
      const { fault } = verdict;
      this.since = fault && (this.since ?? fault.since);
      this.error = undefined;
    } catch (error) {
      this.error = toOpsError(error);
    }
    this.#versionRead = version;
    // A grace may have ended after the verdict was made, and must then be met with another.
    this.#readAt = this.error ? Date.now() : started;
    this.#isRunning = false;
  }

  /** What a view shows for a row that this stands for. Undefined while that is not known. */
  shownFor({ health }: Row): Pick<Verdict, 'health' | 'headline'> | undefined {
    const { verdict } = this;
    if (!verdict || verdict.fault) return verdict;
    const hasWorsened =
      health &&
      health.state !== 'ready' &&
      health.state !== 'unknown' &&
      health.state !== verdict.health.state;
    return this.error || (this.isOutdated && hasWorsened) ? undefined : verdict;
  }

  #notBefore(): number {
    const { row, affected } = this.#suspect;
    if (row.deleted) return timeOf(row.deleted) + graceMs('Finalizers');
    const members = [this.#suspect, ...affected];
    const pods = members.filter(({ type }) => sameKind(type, POD));
    if (pods.length === 0 || members.some(hasFailed)) return 0;
    return (
      pods.reduce((first, pod) => Math.min(first, timeOf(pod.row.created)), Infinity) + START_MS
    );
  }
}
