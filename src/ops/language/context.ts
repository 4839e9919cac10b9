import { setTimeout as sleep } from 'node:timers/promises';
import { formatSelector, POD, typeKey, type LabelSelector, type Ref, type TypeRef } from '../model';
import { maySelectPodOf, podLabelsOf, templateLabelsIn } from '../relations';
import {
  bundled,
  bundledSchema,
  KUSTOMIZATION,
  KUSTOMIZATION_SCHEMA,
  type KnownKind,
  type Schema,
} from '../schema';
import {
  SCALABLE_TO_NOTHING,
  type CachedLookup,
  type PartialList,
  type Lookups,
  type KeysAndPorts,
  type PodSource,
} from './lookups';
import type { ManifestRole, Workspace, WorkspaceObject } from './workspace';

export interface Situation {
  readonly workspace: Workspace;
  /** Absent while the target is not connected. */
  readonly lookups?: Lookups;
  /** The namespace for objects that have none. */
  readonly namespace?: string;
  readonly role: ManifestRole;
  /** The type of a text that need not say so, as in the patch editor. */
  readonly type?: TypeRef;
}

type Named = Omit<Ref, 'cluster'>;

/**
 * What is known around one text just now. No method waits: undefined means "cannot tell", and
 * `settle` says whether asking again could tell more.
 */
export class LanguageContext {
  readonly #awaited = new Set<Promise<void>>();

  constructor(readonly situation: Situation) {}

  get isWaiting(): boolean {
    return this.#awaited.size > 0;
  }

  /** Waits for the answers that were missed since the last time. False if there were none. */
  async settle(): Promise<boolean> {
    const awaited = [...this.#awaited];
    this.#awaited.clear();
    await Promise.all(awaited);
    return awaited.length > 0;
  }

  /** Runs `work` again as answers come, for as long as `patience` says of its latest result. */
  async answer<T>(work: () => T | Promise<T>, patienceMs: (result: T) => number): Promise<T> {
    const started = performance.now();
    for (;;) {
      const result = await work();
      const left = started + patienceMs(result) - performance.now();
      if (!this.isWaiting || left <= 0) return result;
      await Promise.race([this.settle(), sleep(left, undefined, { ref: false })]);
    }
  }

  get workspace(): Workspace {
    return this.situation.workspace;
  }

  /** Whether an object that the workspace lacks is in no file of it. */
  isWorkspaceRead(): boolean {
    const filling = this.workspace.whenFilled;
    if (filling) this.#awaited.add(filling);
    return !filling;
  }

  /** `origin` says whose schema it is, as another release may have other fields. */
  schemaOf(type: TypeRef): { schema: Schema; origin: string } | undefined {
    if (!type.apiVersion || !type.kind) return undefined;
    if (this.situation.type === KUSTOMIZATION)
      return { schema: KUSTOMIZATION_SCHEMA, origin: 'in a kustomization' };
    const { lookups } = this.situation;
    const served = this.#take(lookups?.schema(type));
    if (served && lookups) return { schema: served, origin: `on ${lookups.cluster.alias}` };
    const builtIn = bundledSchema(type);
    if (builtIn) return { schema: builtIn, origin: `in Kubernetes ${bundled().release}` };
    this.isWorkspaceRead();
    const defined = this.workspace.definedKinds().find((each) => typeKey(each) === typeKey(type));
    return defined && { schema: defined.schema, origin: "in the workspace's CRD" };
  }

  /** Whether `schemaOf` has had its last word. */
  isSchemaSettled(type: TypeRef): boolean {
    const answer = this.situation.lookups?.schema(type);
    return this.isWorkspaceRead() && answer?.time !== -Infinity;
  }

  kinds(): KnownKind[] {
    const served = this.situation.lookups?.cluster.discovery.known ?? [];
    const all = [...bundled().kinds, ...this.workspace.definedKinds(), ...served];
    return [...new Map(all.map((kind) => [typeKey(kind), kind])).values()];
  }

  /** `dev/shop` */
  describeTarget(namespace: string | undefined): string {
    return `${this.situation.lookups?.cluster.alias ?? ''}/${this.namespaceOr(namespace)}`;
  }

  namespaceOr(written: string | undefined): string {
    const { namespace, lookups } = this.situation;
    return written ?? namespace ?? lookups?.cluster.connection.namespace ?? 'default';
  }

  liveNames(type: TypeRef, namespace: string | undefined): PartialList<string> | undefined {
    return this.#take(this.situation.lookups?.names(type, this.namespaceOr(namespace)));
  }

  /** A list answers for a whole namespace, unless that is large or the user may only get. */
  isLive(to: Named): boolean | undefined {
    const answer = this.situation.lookups?.names(to, this.namespaceOr(to.namespace));
    const listed = this.#take(answer);
    if (listed?.items.includes(to.name)) return true;
    if (listed?.isComplete) return false;
    const offer = answer?.time === -Infinity ? undefined : this.liveOffer(to);
    return offer === undefined ? undefined : offer !== null;
  }

  liveOffer(to: Named): KeysAndPorts | null | undefined {
    const namespace = this.namespaceOr(to.namespace);
    return this.#take(this.situation.lookups?.offer({ ...to, namespace }));
  }

  writtenSelected(selector: LabelSelector, namespace: string | undefined): WorkspaceObject[] {
    return this.workspace
      .withPods(templateLabelsIn(selector), namespace)
      .filter(({ object, name }) =>
        maySelectPodOf(selector, { kind: object.kind, name, labels: podLabelsOf(object)?.value }),
      );
  }

  /** Workloads come before pods. */
  liveSelected(selector: LabelSelector, written: string | undefined): PartialList<PodSource> {
    const [{ lookups }, namespace] = [this.situation, this.namespaceOr(written)];
    const lists = [
      ...SCALABLE_TO_NOTHING.map((type) => lookups?.podSources(type, namespace)),
      lookups?.podSources(POD, namespace, formatSelector(selector)),
    ].map((answer) => this.#take(answer));
    return {
      items: lists
        .flatMap((listed) => listed?.items ?? [])
        .filter((source) => maySelectPodOf(selector, source)),
      isComplete: lists.every((listed) => listed?.isComplete),
    };
  }

  #take<T>(answer: CachedLookup<T> | undefined): T | undefined {
    if (answer?.asking) this.#awaited.add(answer.asking);
    return answer?.value;
  }
}
