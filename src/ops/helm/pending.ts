// A helm that is stopped, or whose rollback fails in a hook, leaves its revision pending. That blocks
// every later upgrade.
import { requestJson } from '../cluster';
import type { Transport } from '../connection';
import { ownersOf } from '../fields';
import { hasHttpStatus, type KubeObject } from '../model';
import { decodeRecord, encodeRecord } from './record';
import { isPending } from './revisions';

/** The record that one run makes pending. */
export interface PendingRecord {
  readonly path: string;
  /** The run's own. A record that is pending by another's doing is left alone. */
  readonly fieldManager: string;
  /** What it is once the run has been cut off. */
  readonly status: string;
}

export async function endPending(
  transport: Transport,
  { path, fieldManager, status }: PendingRecord,
  signal: AbortSignal,
): Promise<void> {
  const read = await requestJson(transport, { path, signal }).catch((error: unknown) => {
    if (!hasHttpStatus(error, 404)) throw error;
  });
  if (!read) return;
  const holder = read.body as KubeObject;
  const { labels = {} } = holder.metadata;
  const isOurs = ownersOf(holder, ['f:metadata', 'f:labels', 'f:status']).includes(fieldManager);
  if (!isOurs || !isPending({ status: labels.status ?? '' })) return;
  const record = await decodeRecord(holder);
  const description =
    status === 'failed' ? 'Failed: helm stopped before it had finished' : 'Uninstall cancelled';
  const info = { ...record.info, status, description, deleted: undefined };
  const body = {
    ...holder,
    metadata: { ...holder.metadata, labels: { ...labels, status } },
    data: await encodeRecord(holder, { ...record, info }),
  };
  await requestJson(transport, { method: 'PUT', path, query: { fieldManager }, body, signal });
}
