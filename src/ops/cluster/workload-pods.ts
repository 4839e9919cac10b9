import {
  controllerOf,
  CRON_JOB,
  describeRef,
  Emitter,
  isKind,
  isServing,
  JOB,
  OpsError,
  POD,
  podSelectorOf,
  qualifiedName,
  refOf,
  sameKind,
  type Disposable,
  type KubeObject,
  type ObjectMeta,
  type OwnerReference,
  type Pod,
  type Ref,
} from '../model';
import { deploymentNameOf, kindsOwnedBy, ownedAmong, workloadsOf } from '../relations';
import type { Cluster } from './clusters';
import type { Feed } from './feed';
import { listObjects, requireObject } from './read';
import { selectionOf, type Subscription } from './store';
import type { View } from './view';

/** A whole pod, or a row, which keeps only the controller of its owners. */
interface PodItem {
  readonly metadata: ObjectMeta;
  readonly controller?: OwnerReference;
}

const ownerOf = ({ controller, metadata }: PodItem) => controller ?? controllerOf(metadata);

const LOADING: Feed<never> = { state: 'loading', items: new Map<string, never>() };
const NO_PODS: Feed<never> = { ...LOADING, state: 'live' };

/**
 * The pods that a workload owns or a Service selects, for as long as they change. A selector alone
 * would also match the pods of another workload, such as a canary. The subject is followed by name,
 * through a change of its selector, its deletion and its return.
 */
export class WorkloadPods<T extends PodItem = Pod> implements Subscription<T> {
  /** Undefined while it does not exist. */
  subject?: KubeObject;
  readonly #changed = new Emitter();
  readonly onDidChange = this.#changed.event;
  readonly #following: Disposable;
  #selected?: { readonly pods: Subscription<T>; readonly replicaSets?: Subscription<KubeObject> };
  #feed?: Feed<T>;

  constructor(
    private readonly cluster: Cluster,
    subject: KubeObject,
    private readonly view: View<T>,
  ) {
    this.#select(subject);
    const selection = selectionOf(refOf(cluster.alias, subject));
    this.#following = cluster.store.subscribe(selection, ({ state, items }) => {
      if (state === 'live') this.#select(items.get(qualifiedName(subject.metadata)));
      this.#publish();
    });
  }

  get feed(): Feed<T> {
    return (this.#feed ??= this.#gather());
  }

  dispose(): void {
    this.#following.dispose();
    this.#select(undefined);
  }

  /** The new subscriptions come first, so that an unchanged selector keeps its watches. */
  #select(subject: KubeObject | undefined): void {
    const former = this.#selected;
    const labelSelector = subject && podSelectorOf(subject);
    this.subject = subject;
    this.#selected = undefined;
    if (labelSelector) {
      const { store } = this.cluster;
      const where = { namespace: subject.metadata.namespace, labelSelector };
      const between = kindsOwnedBy(subject).at(-2);
      const publish = () => this.#publish();
      this.#selected = {
        pods: store.subscribeAs(this.view, { type: POD, ...where }, publish),
        replicaSets: between && store.subscribe({ type: between, ...where }, publish),
      };
    }
    former?.pods.dispose();
    former?.replicaSets?.dispose();
  }

  #gather(): Feed<T> {
    const { subject } = this;
    if (!subject || !this.#selected) return NO_PODS;
    const { feed } = this.#selected.pods;
    const replicaSets = this.#selected.replicaSets?.feed;
    if (kindsOwnedBy(subject).length === 0 || feed.state === 'failed') return feed;
    if (replicaSets?.state === 'loading') return LOADING;
    const owners = [subject, ...ownedAmong(subject, replicaSets?.items.values() ?? [])];
    const uids = new Set(owners.map(({ metadata }) => metadata.uid));
    // Someone who may not list ReplicaSets has only the names to go by.
    const isOwn = (pod: T) =>
      replicaSets?.state === 'failed'
        ? deploymentNameOf(pod.metadata, ownerOf(pod)) === subject.metadata.name
        : uids.has(ownerOf(pod)?.uid);
    const items = new Map([...feed.items].filter(([, pod]) => isOwn(pod)));
    return { state: feed.state, error: feed.error, items };
  }

  #publish(): void {
    this.#feed = undefined;
    this.#changed.fire();
  }
}

export function requireSelector(cluster: Cluster, subject: KubeObject): string {
  const selector = podSelectorOf(subject);
  if (selector) return selector;
  const ref = refOf(cluster.alias, subject);
  throw new OpsError('InvalidArgument', `${describeRef(ref)} selects no pods.`, {
    cluster: cluster.alias,
    ref,
  });
}

export function latestOwnedBy(
  owner: KubeObject,
  runs: Iterable<KubeObject>,
): KubeObject | undefined {
  // Creation times are whole seconds. A scheduled Job's name ends in its time.
  const order = ({ metadata }: KubeObject) => `${metadata.creationTimestamp ?? ''}${metadata.name}`;
  return ownedAmong(owner, runs).sort((a, b) => (order(a) < order(b) ? 1 : -1))[0];
}

/** The newest Job of a CronJob, or the newest pod of a Job. */
export async function latestRunOf(
  cluster: Cluster,
  owner: KubeObject,
  signal: AbortSignal,
): Promise<KubeObject> {
  const ref = refOf(cluster.alias, owner);
  const type = isKind(owner, CRON_JOB) ? JOB : POD;
  const selection = { type, namespace: ref.namespace, labelSelector: podSelectorOf(owner) };
  const latest = latestOwnedBy(owner, await listObjects<KubeObject>(cluster, selection, signal));
  if (latest) return latest;
  throw new OpsError('NotFound', `${describeRef(ref)} has no ${type.kind} to read from.`, {
    cluster: cluster.alias,
    ref,
    hint: 'It has not run yet, or its runs have been cleaned up.',
  });
}

/** A pod itself, or one of a workload's own that runs. One that is ready comes first. */
export async function runningPodOf(cluster: Cluster, ref: Ref, signal: AbortSignal): Promise<Ref> {
  if (sameKind(ref, POD)) return ref;
  const labelSelector = requireSelector(cluster, await requireObject(cluster, ref, signal));
  const selection = { type: POD, namespace: ref.namespace, labelSelector };
  const running = (await listObjects(cluster, selection, signal)).filter(
    ({ metadata, status }) =>
      !metadata.deletionTimestamp &&
      status?.containerStatuses?.some(({ state }) => state?.running) &&
      workloadsOf(metadata).some(({ kind, name }) => kind === ref.kind && name === ref.name),
  );
  const pod = running.find(isServing) ?? running[0];
  if (pod) return refOf(cluster.alias, pod);
  throw new OpsError('NotFound', `${describeRef(ref)} has no running pod.`, {
    cluster: cluster.alias,
    ref,
    hint: 'Run "Describe" on it to see why.',
  });
}
