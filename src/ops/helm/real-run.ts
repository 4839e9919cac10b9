import type { Cluster } from '../cluster';
import type { Request } from '../connection';
import { onAbort } from '../model';
import { startGuard } from './guard';
import { endPending, type PendingRecord } from './pending';
import type { RelayResponse } from './relay';
import type { HelmSession, HelmWrite } from './session';

/** The caller's signal ends a run. Helm would give up on a hook after five minutes. */
const NO_TIMEOUT = '--timeout=8760h';
/** How long the writes under way, and then the record's, may take once helm has ended. */
const WINDING_UP_MS = 10_000;
/** A login's token may expire while a hook runs. */
const CREDENTIAL_REFRESH_MS = 60_000;

interface RealRun {
  readonly session: HelmSession;
  readonly record: PendingRecord;
  readonly write: (write: HelmWrite) => Promise<RelayResponse>;
  /** Whether this write means that the release is no longer as it was. */
  readonly isChange: (write: HelmWrite) => boolean;
}

/** However this ends, and even if the editor does, it leaves no helm running and no revision pending. */
export async function runForReal(
  { connection }: Cluster,
  { session, write, isChange, ...run }: RealRun,
  signal: AbortSignal,
): Promise<void> {
  const { transport } = connection;
  let { record } = run;
  const profile = await connection.staticProfile(signal);
  const guard = startGuard();
  guard.tell({ record, profile });
  const refreshing = setInterval(() => {
    connection.staticProfile(signal).then(
      (fresh) => guard.tell({ profile: fresh }),
      () => undefined,
    );
  }, CREDENTIAL_REFRESH_MS);

  // A write is seen through even if helm is stopped meanwhile, so that its outcome is known.
  const givingUp = new AbortController();
  const underWay: Promise<RelayResponse>[] = [];
  const seeThrough = (request: Request, send: (request: Request) => Promise<RelayResponse>) => {
    const answer = send({ ...request, signal: givingUp.signal });
    underWay.push(answer);
    return answer;
  };
  const windUp = async (hasFailed: boolean) => {
    clearInterval(refreshing);
    guard.tell({ helm: null });
    onAbort(AbortSignal.timeout(WINDING_UP_MS), () => givingUp.abort());
    await Promise.allSettled(underWay);
    await (hasFailed ? endPending(transport, record, givingUp.signal) : Promise.resolve()).then(
      guard.dismiss,
      guard.trigger,
    );
  };

  try {
    await session.run(NO_TIMEOUT, {
      onStart: (helm) => guard.tell({ helm }),
      write(each) {
        if (record.status !== 'failed' && isChange(each))
          guard.tell({ record: (record = { ...record, status: 'failed' }) });
        return seeThrough(each.request, (request) => write({ ...each, request }));
      },
      writeRecord(each) {
        const signed = each.method === 'DELETE' ? {} : { fieldManager: record.fieldManager };
        return seeThrough({ ...each, query: { ...each.query, ...signed } }, (request) =>
          transport.raw(request),
        );
      },
    });
  } catch (error) {
    await windUp(true);
    throw error;
  }
  await windUp(false);
}
