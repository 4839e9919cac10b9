// One run of helm against a cluster. Its requests become reads and writes of objects, which a dry run
// and a real run each answer in their own way.
import { requestJson, type Cluster } from '../cluster';
import type { Request } from '../connection';
import {
  hasHttpStatus,
  isSecret,
  OpsError,
  parseJson,
  refKey,
  refOf,
  secretValuesIn,
  secretValuesOf,
  type KubeObject,
  type Ref,
} from '../model';
import { chartArgument } from './charts';
import { runHelm, type Helm, type HelmCall, type HelmProcess } from './program';
import { encodeRecord, type HelmChart, type ReleaseRecord } from './record';
import { Redactor, type ValueSources } from './redaction';
import { jsonResponse, withRelay, type RelayResponse, type Handler } from './relay';
import { isApply, isReadOfRecords, superseding, updating, withName } from './requests';
import { isAboutRecord, recordName } from './revisions';
import { SharedReads, VERSION_READ, type HelmRead } from './shared-reads';

const OBJECT_PATH =
  /^\/(?:api\/[^/]+|apis\/[^/]+\/[^/]+)(?:\/namespaces\/[^/]+\/[^/]+|\/[^/]+)\/[^/]+$/;
const DISCOVERY_PATH = /^\/(api|apis|openapi\/.+)$/;

/** All that it takes to run helm once for a release. */
export interface HelmJob extends Omit<HelmCall, 'args'> {
  readonly helm: Helm;
  readonly args: readonly string[];
  /** It becomes the last argument. */
  readonly chart?: HelmChart;
  readonly values: ValueSources;
  /**
   * By `refKey`: objects of the release that its newest revision does not list, as a hook failed first
   * or they were kept. A rollback would stop at them, so it is told that they are absent.
   */
  readonly unlisted?: readonly string[];
  /** What helm reads in place of a damaged record. It would skip that, and then clash with its number. */
  readonly standIn?: ReleaseRecord;
  /** What helm is likely to ask for first. These are read anew, side by side, while it starts. */
  readonly openingReads?: readonly HelmRead[];
}

/** A request of helm's that changes an object. */
export interface HelmWrite {
  readonly request: Request;
  readonly ref: Ref;
  readonly live: KubeObject | null;
  /** The whole object, if it creates or applies one. */
  readonly sent?: KubeObject;
}

interface RequestHandlers {
  readonly write: (write: HelmWrite) => Promise<RelayResponse>;
  readonly writeRecord: Handler;
  /** Any read but that of one object. By default the cluster answers it. */
  readonly read?: Handler;
  /** The object at a path, if it need not be read from the cluster. */
  readonly readAhead?: (path: string) => Promise<KubeObject | undefined>;
  readonly onStart?: (process: HelmProcess) => void;
}

export class HelmSession {
  readonly redactor: Redactor;
  /** By `refKey`: each object as helm last read it. */
  readonly seen = new Map<string, KubeObject>();
  /** By path, until it is written. */
  readonly #read = new Map<string, KubeObject | null>();
  /** By `refKey`: what helm has been told it deleted, until it writes that again. */
  readonly #spared = new Set<string>();
  /** By `refKey`. Helm may poll these, as it waits for a hook, a CRD or a deletion. */
  readonly #written = new Set<string>();
  /** Helm reads an object twice in a row before it changes it. */
  #justRead?: { readonly path: string; readonly object: KubeObject };
  readonly #records: SharedReads;
  readonly #discovery: SharedReads;

  constructor(
    private readonly cluster: Cluster,
    private readonly job: HelmJob,
    private readonly signal: AbortSignal,
  ) {
    this.redactor = new Redactor(job.helm, job.values, signal);
    this.#records = new SharedReads(cluster.connection.transport, signal);
    this.#discovery = new SharedReads(cluster.connection.transport, signal);
  }

  get openingReads(): HelmRead[] {
    return [...this.#records.asked, ...this.#discovery.asked];
  }

  /** Runs the job with one more flag, and gives what helm prints. */
  run(flag: string, answering: RequestHandlers): Promise<string> {
    const { signal, job } = this;
    const args = async (scratch: string) => [
      ...job.args.toSpliced(1, 0, flag),
      ...(job.chart ? [await chartArgument(job.chart, scratch)] : []),
    ];
    for (const read of job.openingReads ?? []) void this.#sharedAnswer(read);
    return withRelay(
      (request) => this.#handle(request, answering),
      (server) =>
        runHelm(job.helm, { ...job, args }, { server, signal, onStart: answering.onStart }),
    ).catch(async (error: unknown) => {
      throw await this.redactor.error(error);
    });
  }

  /** Helm is to find this object gone, and what it creates in its place becomes an update. */
  hide(live: KubeObject): void {
    const key = refKey(refOf(this.cluster.alias, live));
    this.seen.set(key, live);
    this.#spared.add(key);
  }

  #isHidden(key: string): boolean {
    return this.#spared.has(key) || (this.job.unlisted?.includes(key) ?? false);
  }

  /** Sends a write on, and gives the answer as an object. */
  async send(request: Request) {
    const { status, text, warnings } = await this.cluster.connection.transport.request({
      ...request,
      headers: { ...request.headers, accept: 'application/json' },
    });
    return { status, warnings, object: this.#overhear(parseJson(text) as KubeObject) };
  }

  async #handle(request: Request, answering: RequestHandlers): Promise<RelayResponse> {
    const { transport } = this.cluster.connection;
    const { method, path } = request;
    const { standIn } = this.job;
    const again = this.#justRead?.path === path ? this.#justRead.object : undefined;
    this.#justRead = undefined;
    if (method === 'GET') {
      if (isReadOfRecords(request))
        return standIn
          ? this.#readRecords(request, standIn)
          : (this.#sharedAnswer(request) ?? transport.raw(request));
      if (OBJECT_PATH.test(path))
        return this.#readObject(request, again ?? (await answering.readAhead?.(path)));
      return this.#sharedAnswer(request) ?? answering.read?.(request) ?? transport.raw(request);
    }
    if (!isAboutRecord(request)) {
      this.#discovery.end();
      return this.#write(request, answering);
    }
    this.#records.end();
    const isDamaged = standIn && path.endsWith(`/${recordName(standIn, standIn.version)}`);
    return answering.writeRecord(isDamaged && method === 'PUT' ? superseding(request) : request);
  }

  #sharedAnswer(read: HelmRead): Promise<RelayResponse> | undefined {
    const { path, query } = read;
    // Without helm's headers these two come as JSON, which it takes too.
    if (isReadOfRecords(read)) return this.#records.answer({ path, query });
    if (path === VERSION_READ.path) return this.#discovery.answer(VERSION_READ);
    // Helm asks for the other groups as soon as it has the core group.
    if (path === '/api') void this.#discovery.answer({ ...read, path: '/apis' });
    return DISCOVERY_PATH.test(path) ? this.#discovery.answer(read) : undefined;
  }

  async #readObject(request: Request, known?: KubeObject): Promise<RelayResponse> {
    this.#read.set(request.path, null);
    const object = known
      ? this.#overhear(known)
      : await this.#get(request).catch((error: unknown) => {
          if (!hasHttpStatus(error, 404)) this.#read.delete(request.path);
          throw error;
        });
    this.#read.set(request.path, object);
    const key = refKey(refOf(this.cluster.alias, object));
    this.seen.set(key, object);
    if (this.#isHidden(key)) throw notFound();
    if (!this.#written.has(key)) this.#justRead = { path: request.path, object };
    return jsonResponse(200, object);
  }

  async #readRecords(request: Request, standIn: ReleaseRecord): Promise<RelayResponse> {
    const kind = request.path.split('/')[5] === 'secrets' ? 'Secret' : 'ConfigMap';
    const data = await encodeRecord({ apiVersion: 'v1', kind }, standIn);
    const repaired = (holder: KubeObject) =>
      holder.metadata.name === recordName(standIn, standIn.version) ? { ...holder, data } : holder;
    const { path, query, signal } = request;
    const { body } = await requestJson(this.cluster.connection.transport, { path, query, signal });
    const read = body as KubeObject & { items?: KubeObject[] };
    return jsonResponse(
      200,
      read.items ? { ...read, items: read.items.map(repaired) } : repaired(read),
    );
  }

  async #write(request: Request, { write }: RequestHandlers): Promise<RelayResponse> {
    const { method, path, body = '', headers = {} } = request;
    const { alias } = this.cluster;
    const isWhole = method === 'POST' || method === 'PUT' || isApply(request);
    const sent = isWhole ? this.#overhear(withName(parseJson(body.toString()))) : undefined;
    if (!sent && path.includes('/secrets/') && headers['content-type']?.includes('patch'))
      this.redactor.seenSecretValues.push(secretValuesIn(body.toString()));
    if (sent && method === 'POST') {
      const ref = refOf(alias, sent);
      const live = this.#isHidden(refKey(ref)) && this.seen.get(refKey(ref));
      this.#noteWrite(ref);
      return write(
        live ? { request: updating(request, ref), ref, live } : { request, ref, live: null, sent },
      );
    }
    const live = await this.#liveAt(request);
    const named = live ?? sent;
    if (!named) throw notFound();
    const ref = refOf(alias, named);
    this.#noteWrite(ref);
    return write({ request, ref, live, sent });
  }

  #noteWrite(ref: Ref): void {
    this.#spared.delete(refKey(ref));
    this.#written.add(refKey(ref));
  }

  /** Helm has usually just read what it changes. A deletion must be judged on the very latest. */
  async #liveAt(request: Request): Promise<KubeObject | null> {
    const known = this.#read.get(request.path);
    this.#read.delete(request.path);
    if (known !== undefined && request.method !== 'DELETE') return known;
    return this.#get(request).catch((error: unknown) => {
      if (hasHttpStatus(error, 404)) return null;
      throw error;
    });
  }

  async #get({ path, signal }: Request): Promise<KubeObject> {
    const { body } = await requestJson(this.cluster.connection.transport, { path, signal });
    return this.#overhear(body as KubeObject);
  }

  #overhear(object: KubeObject): KubeObject {
    // The answer to a deletion may be a bare Status.
    const { name, namespace } = { ...object.metadata };
    for (const each of [object.kind, namespace, name]) this.redactor.names.add(each);
    if (isSecret(object)) this.redactor.seenSecretValues.push(secretValuesOf(object));
    return object;
  }
}

function notFound(): OpsError {
  return new OpsError('NotFound', 'not found', { status: { code: 404, reason: 'NotFound' } });
}
