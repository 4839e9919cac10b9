import { rowView, type Row } from '../browse';
import {
  freshnessOf,
  isForbidden,
  type Cluster,
  type Freshness,
  type Feed,
  type ItemChange,
  type Resource,
  type Subscription,
} from '../cluster';
import { hasProjectRule } from '../health';
import {
  API_SERVICE,
  CONFIG_MAP,
  CRD,
  CRON_JOB,
  groupBy,
  groupKind,
  HPA,
  INGRESS,
  isAmong,
  isBuiltIn,
  JOB,
  listSome,
  NAMESPACE,
  NODE,
  PERSISTENT_VOLUME,
  POD,
  PVC,
  REPLICA_SET,
  sameKind,
  SECRET,
  SERVICE,
  SERVICE_ACCOUNT,
  typeKey,
  WORKLOAD_KINDS,
  type Disposable,
  type TypeRef,
} from '../model';

const BUILT_IN_KINDS = [
  ...[POD, ...WORKLOAD_KINDS, CRON_JOB, SERVICE, INGRESS, PVC, HPA],
  ...[NODE, NAMESPACE, PERSISTENT_VOLUME, API_SERVICE, CRD],
  // These can only be stuck deleting, so their contents are not fetched.
  ...[CONFIG_MAP, SECRET, SERVICE_ACCOUNT],
];
/** Another watch follows these, and there are ten for each release. */
export const NOT_OF_HELM = 'type!=helm.sh/release.v1';
/** Each costs a watch, and Crossplane alone can define a thousand. */
const MOST_CUSTOM_KINDS = 80;
const MOST_NAMESPACES_TRIED = 100;

export interface Unchecked {
  readonly kind: string;
  readonly reason: string;
}

export interface CoverageOptions {
  /** Only this one, and the nodes that its pods are on. */
  readonly namespace?: string;
  /** Where to look for someone who may not list across namespaces. */
  readonly namedNamespaces: readonly string[];
  /** Only the kinds that are asked for with `include`, and those that they depend on. */
  readonly isOnDemand?: boolean;
}

/** The rows of one namespace, or of the cluster-scoped kinds, by `groupKind` and then by name. */
export type RowsByKind = ReadonlyMap<string, { type: TypeRef; rows: Map<string, Row> }>;

interface Listing {
  readonly resource: Resource;
  readonly namespace?: string;
}

const keyOf = (type: TypeRef, namespace = '') => `${typeKey(type)} ${namespace}`;
const isRefused = (feed: Feed<Row> | undefined) => feed !== undefined && isForbidden(feed);

const freshnessAmong = (listings: Iterable<Subscription<Row>>) =>
  freshnessOf([...listings].map(({ feed }) => feed));

/** The kinds whose rows bear on the verdict on an object of this one. */
function kindsBehind(type: TypeRef): TypeRef[] {
  if (sameKind(type, INGRESS)) return [INGRESS, ...kindsBehind(SERVICE)];
  if (sameKind(type, SERVICE)) return [SERVICE, ...WORKLOAD_KINDS, POD, NODE];
  if (isAmong(type, [CRON_JOB, JOB])) return [CRON_JOB, JOB, POD, NODE];
  return isAmong(type, [POD, ...WORKLOAD_KINDS]) ? [type, POD, NODE] : [type];
}

/** Follows every kind that can be unhealthy, as far as the user may, and knows what that leaves out. */
export class Coverage implements Disposable {
  readonly #listings = new Map<string, Listing & Subscription<Row>>();
  readonly #rows = new Map<string, Map<string, { type: TypeRef; rows: Map<string, Row> }>>();
  readonly #discovering: Disposable;
  #surplus: readonly Resource[] = [];
  /** By `groupKind`. */
  readonly #included = new Map<string, TypeRef>();
  #currencies = new Map<string, Freshness>();

  /** `changed` is told a namespace whose rows changed, `''` for the cluster-scoped, or none for all. */
  constructor(
    private readonly cluster: Cluster,
    private readonly options: CoverageOptions,
    private readonly changed: (namespace?: string) => void,
  ) {
    this.#discovering = cluster.discovery.onDidChange(() => this.#reconcile());
    this.#reconcile();
  }

  get namespaces(): Iterable<string> {
    return this.#rows.keys();
  }

  rowsIn(namespace: string): RowsByKind {
    return this.#rows.get(namespace) ?? new Map();
  }

  /** Whether any of these kinds, or without them any kind, has a first list still under way. */
  isLoading(kinds?: readonly TypeRef[]): boolean {
    if (this.cluster.discovery.known.length === 0) return true;
    return [...this.#listings.values()].some(
      ({ resource, feed }) => feed.state === 'loading' && (!kinds || isAmong(resource, kinds)),
    );
  }

  hasAll(type: TypeRef, namespace: string): boolean {
    return [this.#feed(type), this.#feed(type, namespace)].some(
      (feed) => feed?.state === 'live' || feed?.state === 'stale',
    );
  }

  get kinds(): string[] {
    const read = [...this.#listings.values()].filter(({ feed }) => !feed.error);
    return [...new Set(read.map(({ resource }) => resource.kind))];
  }

  get isStale(): boolean {
    return freshnessAmong(this.#listings.values()).state !== 'live';
  }

  /** That of the verdicts on objects of one kind. */
  currencyOf(type: TypeRef): Freshness {
    const key = groupKind(type);
    const freshness =
      this.#currencies.get(key) ??
      freshnessAmong(
        [...this.#listings.values()].filter(({ resource }) => isAmong(resource, kindsBehind(type))),
      );
    this.#currencies.set(key, freshness);
    return freshness;
  }

  /** Whether it looks there, or will once it knows where it may. */
  covers(namespace: string | undefined): boolean {
    if (namespace === undefined) return true;
    const everywhere = this.#feed(POD);
    return (
      this.#feed(POD, namespace) !== undefined ||
      (everywhere ? !isForbidden(everywhere) : this.#listings.size === 0)
    );
  }

  /** Gives whether that is news. */
  include(type: TypeRef): boolean {
    if (!this.options.isOnDemand || this.#included.has(groupKind(type))) return false;
    this.#included.set(groupKind(type), { apiVersion: type.apiVersion, kind: type.kind });
    this.#reconcile();
    return true;
  }

  get unchecked(): Unchecked[] {
    const byKind = groupBy(this.#listings.values(), ({ resource }) => groupKind(resource));
    const surplus = `Only ${MOST_CUSTOM_KINDS} custom kinds are checked.`;
    return [
      ...[...byKind.values()].flatMap((listings) => {
        const { resource } = listings[0];
        const isAside = this.options.namespace !== undefined && !resource.namespaced;
        const reason = isAside ? undefined : gapIn(listings);
        return reason ? { kind: resource.kind, reason } : [];
      }),
      ...this.#surplus.map(({ kind }) => ({ kind, reason: surplus })),
      ...this.cluster.discovery.unavailable
        .filter((apiVersion) => !isBuiltIn({ apiVersion, kind: '' }))
        .map((apiVersion) => ({ kind: apiVersion, reason: 'Its API does not answer.' })),
    ];
  }

  dispose(): void {
    this.#discovering.dispose();
    for (const listing of this.#listings.values()) listing.dispose();
  }

  #feed(type: TypeRef, namespace?: string): Feed<Row> | undefined {
    return this.#listings.get(keyOf(type, namespace))?.feed;
  }

  #reconcile(): void {
    this.#currencies = new Map();
    const wanted = new Map(
      this.#kinds().flatMap((resource) =>
        this.#namespacesFor(resource).map(
          (namespace) => [keyOf(resource, namespace), { resource, namespace }] as const,
        ),
      ),
    );
    for (const [key, listing] of this.#listings) {
      if (wanted.has(key)) continue;
      this.#file(
        listing.resource,
        [...listing.feed.items.values()].map((before) => ({ before })),
      );
      listing.dispose();
      this.#listings.delete(key);
    }
    for (const [key, listing] of wanted)
      if (!this.#listings.has(key)) this.#listings.set(key, this.#follow(listing));
    this.changed();
  }

  #kinds(): Resource[] {
    const served = this.cluster.discovery.known.filter(
      (each) => each.namespaced || this.options.namespace === undefined || sameKind(each, NODE),
    );
    if (this.options.isOnDemand) {
      const wanted = [...this.#included.values()].flatMap(kindsBehind);
      return served.filter((each) => isAmong(each, wanted));
    }
    const rank = (each: Resource) =>
      2 * Number(hasProjectRule(each)) + Number(each.subresources.includes('status'));
    const custom = served
      .filter((each) => !isBuiltIn(each) && each.verbs.includes('watch'))
      .sort((a, b) => rank(b) - rank(a));
    this.#surplus = custom.slice(MOST_CUSTOM_KINDS);
    return [
      ...served.filter((each) => isAmong(each, BUILT_IN_KINDS)),
      ...custom.slice(0, MOST_CUSTOM_KINDS),
    ];
  }

  /** Undefined stands for all. Where that is refused, pods show which namespaces are worth asking. */
  #namespacesFor(resource: Resource): readonly (string | undefined)[] {
    const { namespace, namedNamespaces } = this.options;
    if (!resource.namespaced) return [undefined];
    if (namespace !== undefined) return [namespace];
    if (this.cluster.connection.namespaces.length > 0) return namedNamespaces;
    if (!isRefused(this.#feed(resource))) return [undefined];
    const listed = [...(this.#feed(NAMESPACE)?.items.keys() ?? [])].slice(0, MOST_NAMESPACES_TRIED);
    const promising = listed.filter(
      (name) => sameKind(resource, POD) || (isRefused(this.#feed(POD)) && this.hasAll(POD, name)),
    );
    return [undefined, ...new Set([...namedNamespaces, ...promising])];
  }

  #follow({ resource, namespace }: Listing) {
    // A Deployment speaks for its ReplicaSets, of which it keeps ten.
    const labelSelector = sameKind(resource, REPLICA_SET) ? '!pod-template-hash' : undefined;
    const fieldSelector = sameKind(resource, SECRET) ? NOT_OF_HELM : undefined;
    const selection = { type: resource, namespace, labelSelector, fieldSelector };
    let state = 'loading';
    const subscription = this.cluster.store.subscribeAs(rowView, selection, (feed, changes) => {
      this.#file(resource, changes);
      const mayWiden = sameKind(resource, NAMESPACE) && isRefused(this.#feed(POD));
      if (feed.state !== state || mayWiden) this.#reconcile();
      state = feed.state;
    });
    return { resource, namespace, ...subscription };
  }

  #file(type: TypeRef, changes: readonly ItemChange<Row>[]): void {
    const kind = groupKind(type);
    for (const { before, after } of changes) {
      const { namespace = '', name = '' } = (after ?? before)?.metadata ?? {};
      const kinds =
        this.#rows.get(namespace) ?? new Map<string, { type: TypeRef; rows: Map<string, Row> }>();
      const listed = kinds.get(kind) ?? { type, rows: new Map<string, Row>() };
      if (after) listed.rows.set(name, after);
      else listed.rows.delete(name);
      if (listed.rows.size > 0) kinds.set(kind, listed);
      else kinds.delete(kind);
      if (kinds.size > 0) this.#rows.set(namespace, kinds);
      else this.#rows.delete(namespace);
      this.changed(namespace);
    }
  }
}

/** Why one kind is not wholly known, if it is not. */
function gapIn(listings: readonly (Listing & Subscription<Row>)[]): string | undefined {
  const freshness = freshnessAmong(listings);
  if (freshness.state !== 'live') return `Not up to date. ${freshness.reason.message}`;
  if (!listings.some(({ feed }) => isForbidden(feed))) return undefined;
  const allowed = listings.flatMap(({ namespace, feed }) => (feed.error ? [] : (namespace ?? [])));
  return forbiddenExceptIn(allowed);
}

export function forbiddenExceptIn(allowed: readonly string[]): string {
  return allowed.length > 0
    ? `Forbidden, except in ${listSome(allowed)}.`
    : 'Forbidden: you are not allowed to list them.';
}
