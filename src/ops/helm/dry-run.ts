// Helm's own dry run sends no write, so it shows neither merged objects nor what admission says.
// Ours runs helm for real, without hooks, against a relay that makes each of its writes a dry run.
// No such write sees an earlier one, so helm is told of no refusal, and the caller judges them.
// Nor need helm wait for the answers, so the writes are tried side by side.
import { getObject, type Cluster } from '../cluster';
import type { Request } from '../connection';
import {
  CRD,
  fieldConflictsIn,
  hasCode,
  hasHttpStatus,
  isKind,
  messageOf,
  OpsError,
  refKey,
  throwIfAborted,
  toOpsError,
  type CustomResourceDefinition,
  type KubeObject,
  type Ref,
} from '../model';
import { readWithCrds } from './discovery';
import { liveObjectsOf } from './read-ahead';
import type { ReleaseRecord } from './record';
import { DONE, jsonResponse, type RelayResponse } from './relay';
import { deleting, forcing } from './requests';
import { HelmSession, type HelmJob, type HelmWrite } from './session';

/** How helm would leave one object. */
export interface DryRunWrite {
  readonly ref: Ref;
  readonly before: KubeObject | null;
  /** Null is deleted. Of a write that was refused, it is what helm sent, if that was the whole object. */
  readonly after: KubeObject | null;
  readonly warnings: readonly string[];
  /** The fields that others own. `after` has them taken over. */
  readonly conflicts?: ReturnType<typeof fieldConflictsIn>;
  readonly refusal?: OpsError;
}

export interface HelmDryRun extends Pick<HelmJob, 'openingReads'> {
  readonly printed: string;
  /** In the order in which helm sent them. */
  readonly writes: readonly DryRunWrite[];
  /** By `refKey`: what helm read. */
  readonly seen: ReadonlyMap<string, KubeObject>;
}

/** `current` is the revision whose objects helm is likely to read. */
export async function dryRunHelm(
  cluster: Cluster,
  job: HelmJob,
  signal: AbortSignal,
  current?: ReleaseRecord,
): Promise<HelmDryRun> {
  const session = new HelmSession(cluster, job, signal);
  const stopped = new AbortController();
  const untilStopped = AbortSignal.any([signal, stopped.signal]);
  const objects = liveObjectsOf(cluster, current, untilStopped);
  const writes = new Map<string, Promise<DryRunWrite>>();
  const crds: CustomResourceDefinition[] = [];
  // Before its record, helm writes only what is in `crds/`, and the release's namespace.
  let hasRecord = false;

  const write = async (intended: HelmWrite): Promise<RelayResponse> => {
    const { ref, live, sent } = intended;
    const request = { ...intended.request, signal: untilStopped };
    const trying = tryWrite(session, { ...intended, request }, writes.has(refKey(ref))).then(
      (tried) => withLatestBefore(cluster, tried, untilStopped),
    );
    if (hasRecord) {
      trying.catch((error: unknown) => stopped.abort(error));
      writes.set(refKey(ref), trying);
      return request.method === 'DELETE' ? DONE : jsonResponse(200, sent ?? live);
    }
    const tried = await trying;
    const isInCrds = sent !== undefined && isKind(sent, CRD);
    if (isInCrds && tried.refusal?.status?.reason === 'AlreadyExists') throw tried.refusal;
    writes.set(refKey(ref), trying);
    if (!isInCrds || live) return tried.after ? jsonResponse(200, tried.after) : DONE;
    // Helm would wait for it to be established. Told that it exists, it goes on to look its kind up.
    crds.push(sent);
    throw new OpsError('Conflict', 'It exists.', {
      status: { code: 409, reason: 'AlreadyExists' },
    });
  };
  // Helm goes on to change the record that it has just created, which a dry run does not keep.
  const writeRecord = ({ method, headers = {}, body = '' }: Request): Promise<RelayResponse> => {
    hasRecord = true;
    return Promise.resolve(
      method === 'DELETE' || method === 'PATCH'
        ? DONE
        : { status: 200, headers, body: [Buffer.from(body)] },
    );
  };
  const read = (request: Request) => readWithCrds(cluster.connection.transport, request, crds);

  const readAhead = async (path: string) => (await objects).get(path);

  const { redactor, seen } = session;
  try {
    const printed = await session.run('--no-hooks', { write, writeRecord, read, readAhead });
    const tried = await Promise.all(writes.values()).catch(async (error: unknown) => {
      throw await redactor.error(new OpsError('Failed', messageOf(error)));
    });
    const redacted = tried.map(async (each) => ({
      ...each,
      warnings: await redactor.texts(each.warnings),
      refusal: each.refusal && (await redactor.error(each.refusal)),
    }));
    const { openingReads } = session;
    return { printed, seen, openingReads, writes: await Promise.all(redacted) };
  } catch (error) {
    throwIfAborted(signal);
    if (!hasCode(error, 'Failed')) throw error;
    const cause = error.message.replace(/\b(UPGRADE|INSTALLATION) FAILED: /, '');
    throw error.with({}, `Nothing was changed. ${cause}`);
  } finally {
    stopped.abort();
  }
}

/** A dry run keeps the resource version. Another one means that someone has written since the read. */
async function withLatestBefore(
  cluster: Cluster,
  tried: DryRunWrite,
  signal: AbortSignal,
): Promise<DryRunWrite> {
  const { ref, before, after, refusal } = tried;
  const isDated =
    before && after && before.metadata.resourceVersion !== after.metadata.resourceVersion;
  return isDated && !refusal ? { ...tried, before: await getObject(cluster, ref, signal) } : tried;
}

async function tryWrite(
  session: HelmSession,
  { request, ref, live: before, sent }: HelmWrite,
  isSecondWrite: boolean,
): Promise<DryRunWrite> {
  const isDeletion = request.method === 'DELETE';
  const dry = { ...request, query: { ...request.query, dryRun: 'All' } };
  const send = async (each: Request) => {
    const { object, warnings } = await session.send(each);
    return { ref, before, after: isDeletion ? null : object, warnings };
  };
  const forceOnConflict = async (error: unknown) => {
    const causes = fieldConflictsIn(error);
    if (causes.length === 0) throw error;
    // Helm 4 first moves what helm 3 owned to its own applies, which a dry run does not keep.
    const own = `"${String(request.query?.fieldManager)}"`;
    const conflicts = causes.filter(({ message }) => !(isSecondWrite && message?.includes(own)));
    return { ...(await send(forcing(dry))), conflicts };
  };
  try {
    return await send(isDeletion && before ? deleting(dry, before, true) : dry).catch(
      forceOnConflict,
    );
  } catch (thrown) {
    const refusal = toOpsError(thrown);
    // Without an answer of the server's own there is no verdict to judge.
    if (!refusal.status || hasHttpStatus(thrown, 401, 429)) throw refusal;
    return { ref, before, after: isDeletion ? null : (sent ?? before), warnings: [], refusal };
  }
}
