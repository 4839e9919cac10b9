import pLimit from 'p-limit';
import { getObject, requestJson, resourcePath, type Cluster } from '../cluster';
import {
  CRON_JOB,
  DAEMON_SET,
  DEPLOYMENT,
  POD,
  refKey,
  STATEFUL_SET,
  typeKey,
  valueAt,
  type KubeObject,
  type Ref,
  type TypeRef,
} from '../model';
import { podLabelsOf } from '../relations';
import { servedSchema, type Schema } from '../schema';
import { locateContainerPorts, dataKeysOf, objectName, locateServicePorts } from './contents';

/** The value is undefined while the cluster has not answered, and when it could not be asked. */
export interface CachedLookup<T> {
  value?: T;
  asking?: Promise<void>;
  time: number;
}

/** The start of a list. */
export interface PartialList<T> {
  readonly items: readonly T[];
  readonly isComplete: boolean;
}

/** All that is kept of a ConfigMap, a Secret or a Service. */
export interface KeysAndPorts {
  readonly keys: readonly string[];
  readonly ports: readonly unknown[];
}

/** All that is kept of a pod or a workload. */
export interface PodSource extends TypeRef {
  readonly name: string;
  readonly labels: Record<string, string>;
  readonly ports: readonly unknown[];
}

export const ANSWER_LASTS_MS = 10_000;
/** A running pod stands for any other workload, and these may have none just now. */
export const SCALABLE_TO_NOTHING = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET, CRON_JOB];

const MOST_LISTED = 500;
const MOST_PODS = 50;
const MOST_ANSWERS = 5000;
const CONCURRENCY = 8;
const ONLY_METADATA =
  'application/json;as=PartialObjectMetadataList;v=v1;g=meta.k8s.io,application/json';

/** What a cluster said lately. A question returns at once, and is sent if its answer is old or missing. */
export class Lookups {
  readonly #answers = new Map<string, CachedLookup<unknown>>();
  readonly #inTurn = pLimit(CONCURRENCY);

  constructor(
    readonly cluster: Cluster,
    private readonly signal = cluster.connection.closed,
    private readonly lastsMs = ANSWER_LASTS_MS,
  ) {}

  schema(type: TypeRef): CachedLookup<Schema> {
    return this.#ask(`schema ${typeKey(type)}`, () =>
      servedSchema(this.cluster, type, this.signal),
    );
  }

  names(type: TypeRef, namespace: string): CachedLookup<PartialList<string>> {
    return this.#ask(`names ${typeKey(type)} ${namespace}`, () =>
      this.#list(type, namespace, { accept: ONLY_METADATA }, ({ metadata }) => metadata.name),
    );
  }

  /** Null if there is no such object. */
  offer(to: Omit<Ref, 'cluster'>): CachedLookup<KeysAndPorts | null> {
    return this.#ask(`offer ${refKey({ ...to, cluster: '' })}`, async () => {
      const object = await getObject(this.cluster, to, this.signal);
      return object && keysAndPortsOf(object);
    });
  }

  podSources(
    type: TypeRef,
    namespace: string,
    labelSelector?: string,
  ): CachedLookup<PartialList<PodSource>> {
    const limit = type === POD ? MOST_PODS : MOST_LISTED;
    return this.#ask(`pods ${typeKey(type)} ${namespace} ${labelSelector ?? ''}`, () =>
      this.#list(type, namespace, { labelSelector, limit }, (item) =>
        podSourceOf({ ...item, ...type }),
      ),
    );
  }

  async #list<T>(
    type: TypeRef,
    namespace: string,
    { accept, ...query }: { accept?: string; labelSelector?: string; limit?: number },
    keep: (item: KubeObject) => T,
  ): Promise<PartialList<T>> {
    const { cluster, signal } = this;
    const { body } = await requestJson(cluster.connection.transport, {
      path: resourcePath(await cluster.discovery.require(type, signal), { namespace }),
      query: { limit: MOST_LISTED, ...query },
      headers: accept ? { accept } : {},
      signal,
    });
    const items = (valueAt(body, ['items']) ?? []) as KubeObject[];
    return { items: items.map(keep), isComplete: !valueAt(body, ['metadata', 'continue']) };
  }

  #ask<T>(question: string, fetch: () => Promise<T | undefined>): CachedLookup<T> {
    const answer = (this.#answers.get(question) ?? { time: -Infinity }) as CachedLookup<T>;
    if (answer.asking || performance.now() - answer.time < this.lastsMs) return answer;
    this.#forgetOld();
    this.#answers.set(question, answer);
    answer.asking = this.#inTurn(fetch)
      .catch(() => undefined)
      .then((value) => {
        Object.assign(answer, { value, asking: undefined, time: performance.now() });
      });
    return answer;
  }

  #forgetOld(): void {
    if (this.#answers.size < MOST_ANSWERS) return;
    for (const [question, { asking, time }] of this.#answers)
      if (!asking && performance.now() - time > this.lastsMs) this.#answers.delete(question);
  }
}

export function keysAndPortsOf(object: TypeRef): KeysAndPorts {
  return {
    keys: dataKeysOf(object).map(({ value }) => value),
    ports: locateServicePorts(object).map(({ value }) => value),
  };
}

export function podSourceOf(object: TypeRef): PodSource {
  return {
    apiVersion: object.apiVersion,
    kind: object.kind,
    name: objectName(object) ?? '',
    labels: podLabelsOf(object)?.value ?? {},
    ports: locateContainerPorts(object).map(({ value }) => value),
  };
}
