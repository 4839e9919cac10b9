// Helm's own dry run sends no write, so it shows neither merged objects nor what admission says.
// Ours runs helm for real, without hooks, against a relay that makes each of its writes a dry run.
// No such write sees an earlier one, so helm is told of no refusal, and the caller judges them.
import type { Cluster } from '../cluster';
import type { Request } from '../connection';
import {
  CRD,
  fieldConflictsIn,
  hasCode,
  hasHttpStatus,
  isKind,
  OpsError,
  refKey,
  toOpsError,
  type CustomResourceDefinition,
  type KubeObject,
  type Ref,
} from '../model';
import { readWithCrds } from './discovery';
import { DONE, jsonResponse, type RelayResponse } from './relay';
import { deleting, forcing, HelmSession, type HelmJob, type HelmWrite } from './session';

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

export interface HelmDryRun {
  readonly printed: string;
  /** In the order in which helm sent them. */
  readonly writes: readonly DryRunWrite[];
  /** By `refKey`: what helm read. */
  readonly seen: ReadonlyMap<string, KubeObject>;
}

export async function dryRunHelm(
  cluster: Cluster,
  job: HelmJob,
  signal: AbortSignal,
): Promise<HelmDryRun> {
  const session = new HelmSession(cluster, job, signal);
  const writes = new Map<string, DryRunWrite>();
  const crds: CustomResourceDefinition[] = [];
  // Before its record, helm writes only what is in `crds/`, and the release's namespace.
  let hasRecord = false;

  const write = async (intended: HelmWrite): Promise<RelayResponse> => {
    const { ref, live, sent } = intended;
    const tried = await tryWrite(session, intended, writes.has(refKey(ref)));
    const isInCrds = !hasRecord && sent !== undefined && isKind(sent, CRD);
    if (isInCrds && tried.refusal?.status?.reason === 'AlreadyExists') throw tried.refusal;
    writes.set(refKey(ref), tried);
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

  const printed = await session
    .run('--no-hooks', { write, writeRecord, read })
    .catch((error: unknown) => {
      if (!hasCode(error, 'Failed')) throw error;
      const cause = error.message.replace(/\b(UPGRADE|INSTALLATION) FAILED: /, '');
      throw error.with({}, `Nothing was changed. ${cause}`);
    });
  const { redactor, seen } = session;
  const redacted = [...writes.values()].map(async (each) => ({
    ...each,
    warnings: await redactor.texts(each.warnings),
    refusal: each.refusal && (await redactor.error(each.refusal)),
  }));
  return { printed, seen, writes: await Promise.all(redacted) };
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
