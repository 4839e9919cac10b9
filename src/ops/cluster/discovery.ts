import { isDeepStrictEqual } from 'node:util';
import type { Connection } from '../connection';
import {
  abortable,
  Emitter,
  groupKind,
  groupOf,
  listSome,
  OpsError,
  throwIfAborted,
  typeKey,
  type TypeRef,
} from '../model';
import { readServed, type Served } from './served';
import { matchResource, type Resource } from './resource';

interface Snapshot {
  readonly served: readonly [core: Served, groups: Served];
  readonly all: readonly Resource[];
  readonly preferred: readonly Resource[];
  readonly byType: ReadonlyMap<string, Resource>;
  /** What the APIs that do not answer served when they last did. */
  readonly silenced: readonly Resource[];
}

/** The kinds that a cluster serves. It is read on first use, and again when a kind is missing. */
export class Discovery {
  readonly #changed = new Emitter();
  #snapshot?: Snapshot;
  #reading?: Promise<Snapshot>;

  /** `known` has changed, also by being read for the first time. */
  readonly onDidChange = this.#changed.event;

  constructor(private readonly connection: Connection) {}

  /** Every kind once, in its preferred version. */
  async resources(signal: AbortSignal): Promise<readonly Resource[]> {
    return (this.#snapshot ?? (await this.#read(signal))).preferred;
  }

  /** What `resources` last gave. Empty until then. */
  get known(): readonly Resource[] {
    return this.#snapshot?.preferred ?? [];
  }

  /** Like `known`, with every version of each kind. */
  get versions(): readonly Resource[] {
    return this.#snapshot?.all ?? [];
  }

  /** API versions that did not answer when discovery was last read. */
  get unavailable(): readonly string[] {
    return this.#snapshot?.served.flatMap(({ unavailable }) => unavailable) ?? [];
  }

  async refresh(signal: AbortSignal): Promise<void> {
    await this.#read(signal);
  }

  /** The resource of an exact `apiVersion` and `kind`, if the cluster serves it. Rejects if it cannot tell. */
  async find(type: TypeRef, signal: AbortSignal): Promise<Resource | undefined> {
    const resource = await this.#search(({ byType }) => byType.get(typeKey(type)), signal);
    if (!resource) this.#refuseIfSilent(groupOf(type));
    return resource;
  }

  async require(type: TypeRef, signal: AbortSignal): Promise<Resource> {
    const resource = await this.find(type, signal);
    if (!resource) throw this.#notServed(type.kind, type.apiVersion);
    return resource;
  }

  /** The resource that a person means by `kind`, which may be a plural or a short name. */
  async resolve(
    kind: string,
    apiVersion: string | undefined,
    signal: AbortSignal,
  ): Promise<Resource> {
    const resource = await this.#search(({ all }) => {
      const candidates = all.filter((each) => !apiVersion || each.apiVersion === apiVersion);
      return matchResource(candidates, kind);
    }, signal);
    if (resource) return resource;
    const remembered = matchResource(this.#snapshot?.silenced ?? [], kind)?.group;
    const qualifier = /\.(?:v\d\w*\.)?(.+)/.exec(kind)?.[1];
    this.#refuseIfSilent(apiVersion ? groupOf({ apiVersion }) : (remembered ?? qualifier));
    throw this.#notServed(kind, apiVersion);
  }

  async #search(
    pick: (snapshot: Snapshot) => Resource | undefined,
    signal: AbortSignal,
  ): Promise<Resource | undefined> {
    return (this.#snapshot && pick(this.#snapshot)) ?? pick(await this.#read(signal));
  }

  #read(signal: AbortSignal): Promise<Snapshot> {
    throwIfAborted(signal);
    this.#reading ??= this.#fetch().finally(() => (this.#reading = undefined));
    return abortable(this.#reading, signal);
  }

  async #fetch(): Promise<Snapshot> {
    const { transport, closed } = this.connection;
    const previous = this.#snapshot;
    const served = await Promise.all([
      readServed(transport, '/api', previous?.served[0], closed),
      readServed(transport, '/apis', previous?.served[1], closed),
    ]);
    if (previous && isDeepStrictEqual(served, previous.served)) return previous;
    this.#snapshot = index(served, previous);
    this.#changed.fire();
    return this.#snapshot;
  }

  #refuseIfSilent(group: string | undefined): void {
    const cluster = this.connection.alias;
    const silent = this.unavailable.find((apiVersion) => groupOf({ apiVersion }) === group);
    if (silent === undefined) return;
    throw new OpsError('Unreachable', `The API ${silent} of ${cluster} is not answering.`, {
      cluster,
      hint: 'Check its APIService and the pods behind it.',
    });
  }

  #notServed(kind: string, apiVersion: string | undefined): OpsError {
    const cluster = this.connection.alias;
    const other = matchResource(this.#snapshot?.preferred ?? [], kind);
    const where = apiVersion ? ` in ${apiVersion}` : '';
    const doubt =
      !apiVersion && this.unavailable.length > 0
        ? `, unless it is in ${listSome(this.unavailable)}, which is not answering`
        : '';
    return new OpsError('NotFound', `Cluster ${cluster} has no kind "${kind}"${where}${doubt}.`, {
      cluster,
      hint: other
        ? `It serves ${other.kind} in ${other.apiVersion}.`
        : 'Check the spelling, or install the CustomResourceDefinition first.',
    });
  }
}

function index(served: Snapshot['served'], previous: Snapshot | undefined): Snapshot {
  const all = served.flatMap(({ resources }) => resources);
  const preferred = new Map<string, Resource>();
  for (const resource of all) {
    if (!preferred.has(groupKind(resource))) preferred.set(groupKind(resource), resource);
  }
  const byType = new Map(all.toReversed().map((resource) => [typeKey(resource), resource]));
  const unavailable = new Set(served.flatMap((each) => each.unavailable));
  const silenced = [...(previous?.all ?? []), ...(previous?.silenced ?? [])].filter(
    ({ apiVersion }) => unavailable.has(apiVersion),
  );
  return { served, all, preferred: [...preferred.values()], byType, silenced };
}
