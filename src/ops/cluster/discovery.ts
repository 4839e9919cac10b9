import { isDeepStrictEqual } from 'node:util';
import type { Connection } from '../connection';
import { abortable, Emitter, groupKind, OpsError, throwIfAborted, type TypeRef } from '../model';
import { readCatalog, type Catalog } from './catalog';
import { matchResource, type Resource } from './resource';

interface Snapshot {
  readonly catalogs: readonly [core: Catalog, groups: Catalog];
  readonly all: readonly Resource[];
  readonly preferred: readonly Resource[];
  readonly byType: ReadonlyMap<string, Resource>;
}

const typeKey = ({ apiVersion, kind }: TypeRef) => `${apiVersion} ${kind}`;

/** The kinds that a cluster serves. It is read on first use, and again when a kind is missing. */
export class Discovery {
  readonly #connection: Connection;
  readonly #changed = new Emitter();
  #snapshot?: Snapshot;
  #reading?: Promise<Snapshot>;

  readonly onDidChange = this.#changed.event;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** Every kind once, in its preferred version. */
  async resources(signal: AbortSignal): Promise<readonly Resource[]> {
    return (this.#snapshot ?? (await this.#read(signal))).preferred;
  }

  /** What `resources` last gave. Empty until then. */
  get known(): readonly Resource[] {
    return this.#snapshot?.preferred ?? [];
  }

  /** API versions that did not answer when discovery was last read. */
  get unavailable(): readonly string[] {
    return this.#snapshot?.catalogs.flatMap(({ unavailable }) => unavailable) ?? [];
  }

  async refresh(signal: AbortSignal): Promise<void> {
    await this.#read(signal);
  }

  /** The resource of an exact `apiVersion` and `kind`, if the cluster serves it. */
  find(type: TypeRef, signal: AbortSignal): Promise<Resource | undefined> {
    return this.#search(({ byType }) => byType.get(typeKey(type)), signal);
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
    if (!resource) throw this.#notServed(kind, apiVersion);
    return resource;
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
    const { transport, closed } = this.#connection;
    const previous = this.#snapshot;
    const catalogs = await Promise.all([
      readCatalog(transport, '/api', previous?.catalogs[0], closed),
      readCatalog(transport, '/apis', previous?.catalogs[1], closed),
    ]);
    if (previous && isDeepStrictEqual(catalogs, previous.catalogs)) return previous;
    this.#snapshot = index(catalogs);
    if (previous) this.#changed.fire();
    return this.#snapshot;
  }

  #notServed(kind: string, apiVersion: string | undefined): OpsError {
    const cluster = this.#connection.alias;
    if (apiVersion && this.unavailable.includes(apiVersion)) {
      return new OpsError('Unreachable', `The API ${apiVersion} of ${cluster} is not answering.`, {
        cluster,
        hint: 'Check its APIService and the pods behind it.',
      });
    }
    const other = matchResource(this.#snapshot?.preferred ?? [], kind);
    const where = apiVersion ? ` in ${apiVersion}` : '';
    return new OpsError('NotFound', `Cluster ${cluster} has no kind "${kind}"${where}.`, {
      cluster,
      hint: other
        ? `It serves ${other.kind} in ${other.apiVersion}.`
        : 'Check the spelling, or install the CustomResourceDefinition first.',
    });
  }
}

function index(catalogs: Snapshot['catalogs']): Snapshot {
  const all = catalogs.flatMap(({ resources }) => resources);
  const preferred = new Map<string, Resource>();
  for (const resource of all) {
    if (!preferred.has(groupKind(resource))) preferred.set(groupKind(resource), resource);
  }
  const byType = new Map(all.toReversed().map((resource) => [typeKey(resource), resource]));
  return { catalogs, all, preferred: [...preferred.values()], byType };
}
