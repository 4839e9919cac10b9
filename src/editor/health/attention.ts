import * as vscode from 'vscode';
import {
  followDiscovery,
  groupKind,
  monitorCluster,
  onAbort,
  type Cluster,
  type ExaminedProblem,
  type ProblemMonitor,
  type ProblemReport,
  type Protection,
  type Severity,
} from '../../ops';
import { FavouriteNamespaces, namedNamespaces } from '../connection/namespaces';
import type { Services } from '../window/services';
import { MutedProblems } from './muted-problems';

export const CHECK_AUTOMATICALLY = 'kubeops.attention.automatic';

const FIRST_RESULT_MS = 1500;

/** What is known of one cluster's problems. `problems` leaves out those that are muted. */
export interface ClusterCheck extends ProblemReport {
  readonly cluster: Cluster;
  readonly protection: Protection;
  readonly muted: readonly ExaminedProblem[];
}

export interface ProblemCount {
  readonly count: number;
  readonly severity: Severity;
}

/** A kind in a namespace, or a cluster-scoped kind. */
export interface KindInNamespace {
  readonly kind: string;
  readonly namespace?: string;
}

interface Checking {
  dispose(): void;
  readonly cluster: Cluster;
  readonly monitor: ProblemMonitor;
  /** What it was started with. Once that differs, it has to start again. */
  readonly setUp: string;
  protection: Protection;
}

/** The problems of the clusters that the user has opened. It opens none by itself. */
export class Attention implements vscode.Disposable {
  readonly #checking = new Map<string, Checking>();
  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changed.event;
  readonly #muted: MutedProblems;
  readonly #listening: vscode.Disposable;
  #checks?: ClusterCheck[];
  #places = new WeakMap<ExaminedProblem, KindInNamespace[]>();

  constructor(private readonly services: Services) {
    this.#muted = new MutedProblems(services.context.globalState);
    this.#listening = vscode.Disposable.from(
      services.onDidChangeClusters(() => this.#catchUp()),
      services.use(FavouriteNamespaces).onDidChange(() => this.#catchUp()),
    );
  }

  get checks(): readonly ClusterCheck[] {
    return (this.#checks ??= [...this.#checking.values()].map(
      ({ cluster, protection, monitor }) => {
        const { problems } = monitor.report;
        return {
          ...monitor.report,
          cluster,
          protection,
          problems: problems.filter((each) => !this.#muted.has(each)),
          muted: problems.filter((each) => this.#muted.has(each)),
        };
      },
    ));
  }

  /** For a cluster that was opened for some other purpose. */
  offer(cluster: Cluster): void {
    if (vscode.workspace.getConfiguration().get(CHECK_AUTOMATICALLY)) this.check(cluster);
  }

  check(cluster: Cluster): void {
    const [current, setUp] = [this.#checking.get(cluster.key), this.#setUpOf(cluster)];
    if (current?.setUp === setUp || cluster.connection.closed.aborted) return;
    current?.dispose();
    let before: readonly ExaminedProblem[] = [];
    const options = { namedNamespaces: namedNamespaces(this.services, cluster) };
    const monitor = monitorCluster(cluster, options, ({ problems }) => {
      this.#muted.forgetResolved(before, problems);
      before = problems;
      this.#publish();
    });
    const held = vscode.Disposable.from(
      monitor,
      followDiscovery(cluster),
      onAbort(cluster.connection.closed, () => this.stop(cluster.key)),
    );
    const dispose = () => void held.dispose();
    this.#checking.set(cluster.key, { cluster, monitor, setUp, protection: 'readOnly', dispose });
    this.#readProtection();
    this.#publish();
  }

  /** Until the cluster's check has a problem to show or has ended, but for a moment at most. */
  async untilFirstResult({ key }: Cluster): Promise<void> {
    const isWaiting = () =>
      this.checks.some(
        ({ cluster, isChecking, problems }) =>
          cluster.key === key && isChecking && problems.length === 0,
      );
    if (!isWaiting()) return;
    let listening: vscode.Disposable | undefined;
    await new Promise<void>((resolve) => {
      listening = this.onDidChange(() => isWaiting() || resolve());
      setTimeout(resolve, FIRST_RESULT_MS);
    });
    listening?.dispose();
  }

  stop(key: string): void {
    this.#checking.get(key)?.dispose();
    this.#checking.delete(key);
    this.#publish();
  }

  /** Asks again for what was refused. */
  restart(): void {
    for (const { cluster } of [...this.#checking.values()]) {
      this.stop(cluster.key);
      this.check(cluster);
    }
  }

  isMuted(problem: ExaminedProblem): boolean {
    return this.#muted.has(problem);
  }

  async setMuted(problem: ExaminedProblem, muted: boolean): Promise<void> {
    await this.#muted.set(problem, muted);
    this.#publish();
  }

  /** The problems of a cluster whose cause or symptoms are in a place that passes the test. */
  countOn(
    clusterKey: string,
    isHere: (place: KindInNamespace) => boolean,
  ): ProblemCount | undefined {
    const { problems = [] } = this.checks.find(({ cluster }) => cluster.key === clusterKey) ?? {};
    const here = problems.filter((problem) => this.#placesOf(problem).some(isHere));
    return here[0] && { count: here.length, severity: here[0].severity };
  }

  dispose(): void {
    this.#listening.dispose();
    for (const checking of this.#checking.values()) checking.dispose();
    this.#changed.dispose();
  }

  #placesOf(problem: ExaminedProblem): KindInNamespace[] {
    const known = this.#places.get(problem);
    if (known) return known;
    const places = new Map(
      [problem.ref, ...problem.affected].map((ref) => {
        const place = { kind: groupKind(ref), namespace: ref.namespace };
        return [`${place.kind} ${place.namespace ?? ''}`, place];
      }),
    );
    this.#places.set(problem, [...places.values()]);
    return [...places.values()];
  }

  #setUpOf(cluster: Cluster): string {
    return [
      cluster.id,
      cluster.connection.revision,
      namedNamespaces(this.services, cluster),
    ].join();
  }

  #catchUp(): void {
    for (const { cluster } of [...this.#checking.values()]) this.check(cluster);
    this.#readProtection();
  }

  #readProtection(): void {
    for (const checking of this.#checking.values()) {
      void checking.cluster.connection.protection().then(
        (protection) => {
          checking.protection = protection;
          this.#publish();
        },
        // The alias is gone, and its connection closes.
        () => undefined,
      );
    }
  }

  #publish(): void {
    this.#checks = undefined;
    this.#changed.fire();
  }
}
