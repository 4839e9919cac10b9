import * as vscode from 'vscode';
import {
  count,
  deployerOf,
  environmentsWith,
  followApplication,
  groupBy,
  isChart,
  Timer,
  toOpsError,
  type ApplicationStatus,
  type Cluster,
  type Disposable,
  type Environment,
  type MemberSyncStatus,
  type OpsError,
} from '../../ops';
import { onDidChangeRendering, projectOf } from '../manifests/project-host';
import { FileWatcher } from '../window/file-watcher';
import type { Services } from '../window/services';
import { Applications } from './applications';

const SAVING_PAUSE_MS = 300;

/** Keeps one environment's status current while its cluster is connected. It connects to nothing. */
export class EnvironmentStatus implements Disposable {
  cluster?: Cluster;
  status?: ApplicationStatus;
  /** Why connecting cannot work, such as an alias that no cluster has. */
  fault?: OpsError;
  /** Resolves once it is known whether the cluster is connected. */
  readonly started: Promise<void>;

  #following = new AbortController();
  #isChart?: boolean;
  #isDisposed = false;
  readonly #reread = new Timer(() => {
    this.#edited.fire();
    void this.#follow();
  });
  readonly #edited = new vscode.EventEmitter<void>();
  readonly #registrations: vscode.Disposable;

  constructor(
    private readonly services: Services,
    readonly environment: Environment,
    private readonly changed: () => void,
  ) {
    const reconnect = () => void this.#follow();
    this.#registrations = vscode.Disposable.from(
      services.use(FileWatcher).onAnyChange(({ fsPath }) => {
        if (this.#isInput(fsPath)) this.#reread.debounce(SAVING_PAUSE_MS);
      }),
      services.onDidConnect(reconnect),
      services.onDidChangeClusters(reconnect),
      onDidChangeRendering(() => void this.#follow({ always: true })),
      this.#edited,
      this.#reread,
    );
    this.started = this.#follow();
  }

  /** `2 differ, 1 orphaned`, or why it is not known. */
  get summary(): string {
    if (this.fault) return `unknown: ${this.fault.message}`;
    if (!this.cluster) return 'not connected';
    return this.status ? describeSync(this.status) : 'checking…';
  }

  #isInput(file: string): boolean {
    const application = this.services
      .use(Applications)
      .all.find(({ name }) => name === this.environment.application);
    return application !== undefined && environmentsWith(application, file).length > 0;
  }

  /** Starts anew if the cluster, its fault or the kind of source has changed. */
  async #follow({ always = false } = {}): Promise<void> {
    const { services, environment } = this;
    const { cluster, fault } = await services.clusters.connectedOrFail(environment.cluster).then(
      (found) => ({ cluster: found, fault: undefined }),
      (thrown: unknown) => ({ cluster: undefined, fault: toOpsError(thrown) }),
    );
    const isChartNow = isChart(environment.source);
    const isSame =
      cluster === this.cluster &&
      isChartNow === this.#isChart &&
      fault?.message === this.fault?.message;
    if (this.#isDisposed || (isSame && !always)) return;
    this.#following.abort();
    const { signal } = (this.#following = new AbortController());
    const show = (status?: ApplicationStatus) => {
      this.status = status;
      this.changed();
    };
    [this.cluster, this.fault, this.#isChart] = [cluster, fault, isChartNow];
    show();
    if (!cluster) return;
    const { survey } = deployerOf(projectOf(services), environment, cluster);
    const options = { signal, onDidEdit: this.#edited.event };
    void followApplication(cluster, survey, show, options).catch((error: unknown) => {
      if (signal.aborted) return;
      show();
      throw error;
    });
  }

  dispose(): void {
    this.#isDisposed = true;
    this.#following.abort();
    this.#registrations.dispose();
  }
}

export const STATE_WORDS: Record<MemberSyncStatus['state'], string> = {
  inSync: 'in sync',
  differs: 'differs',
  absent: 'not applied',
  orphaned: 'orphaned',
  unknown: 'unknown',
};

function describeSync(status: ApplicationStatus): string {
  const { members, unread, fault, error, freshness, isChecking } = status;
  if (freshness.state !== 'live') return `unknown: ${freshness.reason.message}`;
  if (error) return `unknown: ${error.message}`;
  if (isChecking) return 'checking…';
  const parts = [...groupBy(members, ({ state }) => state)]
    .filter(([state]) => state !== 'inSync')
    .map(([state, { length }]) =>
      state === 'differs' ? count(length, 'differs', 'differ') : `${length} ${STATE_WORDS[state]}`,
    );
  const gaps = unread.length > 0 ? [`${count(unread.length, 'kind')} not checked`] : [];
  return [fault ?? [], parts, gaps].flat().join(', ') || 'in sync';
}
