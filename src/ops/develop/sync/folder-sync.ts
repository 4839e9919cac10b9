import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import {
  objectView,
  refuseIfReadOnly,
  selectionOf,
  WorkloadPods,
  type Permit,
  type Subscription,
} from '../../cluster';
import type { Protection } from '../../connection';
import {
  abortable,
  backoffMs,
  cancelled,
  containerStatus,
  describeRef,
  Emitter,
  hasCode,
  isKind,
  LatestQueue,
  OpsError,
  POD,
  refOf,
  Timer,
  toOpsError,
  type Disposable,
  type KubeObject,
  type Pod,
} from '../../model';
import { ContainerSync, type SyncDestination } from './container-sync';
import type { LocalFolder } from './local-folder';
import { syncStateOf, type PodProgress, type SyncState } from './state';

const PODS_AT_ONCE = 8;
/** What a tool such as Git writes within this time is sent together. */
const GATHER_MS = 50;
/** A container that ends this often, each time this soon after it was filled, is ended by the sync. */
const LOOP = { restarts: 2, withinMs: 60_000 };

export interface SyncRequest extends SyncDestination {
  /** For the subject, and with that for its pods. */
  readonly permit: Permit;
  /** A workload or a pod. */
  readonly subject: KubeObject;
  readonly container: string;
  readonly folder: LocalFolder;
}

/** A running container, and how far it has got. */
interface Run extends PodProgress {
  readonly containerId: string;
  readonly sync: ContainerSync;
  readonly ended: AbortController;
  isBusy: boolean;
  problem?: OpsError;
  commandFailure?: string;
  failures: number;
  filledAt?: number;
}

/** Keeps a local folder's files in every running pod of a workload. It is told of local changes. */
export class FolderSync implements Disposable {
  readonly id = randomUUID();
  /** The names of all that it has sent to any pod. */
  readonly sent = new Set<string>();
  readonly #changed = new Emitter();
  readonly onDidChange = this.#changed.event;
  readonly #stopped = new AbortController();
  readonly #pods: Subscription<Pod>;
  /** By the pod's name. */
  readonly #runs = new Map<string, Run>();
  /** By the pod's name, how often in a row it has restarted soon after being filled. */
  readonly #quickRestarts = new Map<string, number>();
  readonly #reading = new LatestQueue();
  readonly #gathering = new Timer(() => this.#reading.run(() => this.#read()));
  readonly #updating = new LatestQueue<Run>();
  readonly #retrying = new Timer<Run>((run) => this.#update(run));
  readonly #limit = pLimit(PODS_AT_ONCE);
  #unread = new Set(['']);
  #isReading = false;
  #folderProblem?: OpsError;
  /** The cluster's protection when the sync began. */
  #level?: Protection;

  constructor(readonly request: SyncRequest) {
    const { permit, subject } = request;
    const { cluster, ref } = permit;
    this.onDidChange(() => {
      const isSending = [...this.#runs.values()].some(({ isBusy }) => isBusy);
      if (!isSending && !this.#isReading) request.folder.forgetContents();
    });
    const follow = () => this.#follow();
    if (isKind(subject, POD)) this.#pods = cluster.store.subscribe(selectionOf<Pod>(ref), follow);
    else {
      const pods = (this.#pods = new WorkloadPods(cluster, subject, objectView<Pod>()));
      pods.onDidChange(follow);
    }
  }

  get state(): SyncState {
    return syncStateOf({
      feed: this.#pods.feed,
      runs: [...this.#runs.values()],
      isReading: this.#isReading || this.#unread.size > 0,
      isEmpty: this.request.folder.files.size === 0,
      folderProblem: this.#folderProblem,
    });
  }

  /** Those that run, and whether it has changed their files. */
  get containers(): { id: string; isTouched: boolean }[] {
    return [...this.#runs.values()].map((run) => ({
      id: run.containerId,
      isTouched: run.sync.isTouched,
    }));
  }

  /** Resolves after the first copy. It rejects if that has reached no pod. */
  async start(signal: AbortSignal): Promise<void> {
    const { cluster, ref } = this.request.permit;
    this.#level = await cluster.connection.protection();
    const settled = new Promise<void>((resolve) => {
      const listening = this.onDidChange(() => {
        if (this.state.type === 'syncing') return;
        listening.dispose();
        resolve();
      });
    });
    this.#follow();
    this.#reading.run(() => this.#read());
    await abortable(settled, AbortSignal.any([signal, this.#stopped.signal]));
    const runs = [...this.#runs.values()];
    if (this.#folderProblem) throw this.#folderProblem;
    if (runs.some(({ problem }) => !problem)) return;
    const none = `Container ${this.request.container} of ${describeRef(ref)} is not running in any pod.`;
    throw (
      runs[0]?.problem ??
      this.#pods.feed.error ??
      new OpsError('Failed', none, { cluster: ref.cluster, ref })
    );
  }

  /** A save is sent at once. Any other change waits for those that come with it. */
  noteChange(path: string, isSave = false): void {
    const name = this.request.folder.nameAffectedBy(path);
    if (name === undefined) return;
    this.#unread.add(name);
    if (isSave) this.#reading.run(() => this.#read());
    else this.#gathering.start(GATHER_MS);
    this.#changed.fire();
  }

  dispose(): void {
    this.#stopped.abort(cancelled());
    for (const held of [this.#pods, this.#gathering, this.#retrying]) held.dispose();
  }

  async #read(): Promise<void> {
    const { folder } = this.request;
    const wasStuck = this.#folderProblem !== undefined;
    const names = wasStuck ? new Set(['']) : this.#unread;
    if (names.size === 0) return;
    const before = folder.files;
    this.#unread = new Set();
    this.#isReading = true;
    this.#folderProblem = await folder
      .refresh(names, this.#stopped.signal)
      .then(() => undefined, toOpsError);
    this.#isReading = false;
    if (wasStuck || folder.files !== before) this.#quickRestarts.clear();
    // Also if nothing seems new: a file may have been away or different just when it was sent.
    for (const run of this.#runs.values()) this.#update(run);
    this.#changed.fire();
  }

  #follow(): void {
    const { permit, container } = this.request;
    const { items } = this.#pods.feed;
    const pods = new Map([...items.values()].map((pod) => [pod.metadata.name, pod]));
    const runningIn = (pod: Pod | undefined) => {
      const status =
        pod && !pod.metadata.deletionTimestamp ? containerStatus(pod, container) : undefined;
      return status?.state?.running ? status.containerID : undefined;
    };
    for (const [name, run] of this.#runs) {
      if (runningIn(pods.get(name)) === run.containerId) continue;
      run.ended.abort(cancelled());
      this.#runs.delete(name);
      const isQuick = Date.now() - (run.filledAt ?? 0) < LOOP.withinMs;
      this.#quickRestarts.set(name, isQuick ? (this.#quickRestarts.get(name) ?? 0) + 1 : 0);
    }
    for (const name of this.#quickRestarts.keys())
      if (!pods.has(name)) this.#quickRestarts.delete(name);
    for (const [name, pod] of pods) {
      const containerId = runningIn(pod);
      if (!containerId || this.#runs.has(name)) continue;
      const entry = { permit: { ...permit, ref: refOf(permit.ref.cluster, pod) }, container };
      const sync = new ContainerSync(entry, this.request);
      const run = {
        pod: name,
        containerId,
        sync,
        ended: new AbortController(),
        isBusy: true,
        failures: 0,
      };
      this.#runs.set(name, run);
      this.#update(run);
    }
    this.#changed.fire();
  }

  #update(run: Run): void {
    run.isBusy = true;
    this.#updating.run(async () => {
      const signal = AbortSignal.any([run.ended.signal, this.#stopped.signal]);
      run.problem = await this.#bringUpToDate(run, signal).then(() => undefined, toOpsError);
      if (signal.aborted) return;
      run.failures = run.problem ? run.failures + 1 : 0;
      run.isBusy = this.#updating.hasQueued(run);
      if (hasCode(run.problem, 'Unreachable', 'Timeout', 'Unauthorized'))
        this.#retrying.start(backoffMs(run.failures), run);
      this.#changed.fire();
    }, run);
  }

  async #bringUpToDate(run: Run, signal: AbortSignal): Promise<void> {
    if (this.#folderProblem) return;
    await this.#requireSameProtection();
    if ((this.#quickRestarts.get(run.pod) ?? 0) >= LOOP.restarts) throw loopError(run.pod);
    const sent = await this.#limit(() => run.sync.update(this.request.folder, signal));
    for (const name of sent) this.sent.add(name);
    if (sent.length > 0) run.filledAt = Date.now();
    const ran = await run.sync.runCommandIfDue(signal);
    if (ran) run.commandFailure = ran.failure;
  }

  /** What was allowed without a question is not allowed once the cluster asks one. */
  async #requireSameProtection(): Promise<void> {
    const { cluster, ref } = this.request.permit;
    const level = await refuseIfReadOnly(cluster, `Sync files to ${describeRef(ref)}`);
    if (level === 'confirm' && this.#level === 'none')
      throw new OpsError(
        'Protected',
        `Cluster ${cluster.alias} has been protected since the sync began.`,
        {
          hint: 'Start it again to go on.',
        },
      );
  }
}

function loopError(pod: string): OpsError {
  return new OpsError(
    'Failed',
    `Pod ${pod} has restarted after each of the last ${LOOP.restarts} syncs, and now runs the files of its image.`,
    {
      hint: 'The synced code, or the command after the sync, may end the container. The next change is sent again.',
    },
  );
}
