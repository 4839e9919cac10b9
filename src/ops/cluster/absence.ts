import { hasCode, hasHttpStatus, OpsError, sameKind, type TypeRef } from '../model';
import type { Discovery } from './discovery';

// "Cannot tell" must never pass for "not there".

/**
 * Returns if `error` proves that an object of `type` is not there, and otherwise rejects. A 404 that
 * names no object may come from a gateway, or mean that the kind has moved to another version.
 */
export async function confirmAbsent(
  discovery: Discovery,
  type: TypeRef,
  error: unknown,
  signal: AbortSignal,
): Promise<void> {
  if (!hasHttpStatus(error, 404)) throw error;
  if (error.status?.details?.name) return;
  await discovery.refresh(signal).catch((thrown: unknown) => {
    if (!hasCode(thrown, 'NotFound')) throw thrown;
    throw new OpsError('Unreachable', `${thrown.message}, also for the list of APIs.`, {
      hint: 'A gateway may have answered in place of the API server. Try again shortly.',
    });
  });
  await refuseIfApiChanged(discovery, type, signal);
}

/** Rejects if the objects of `type` cannot be read in that version, though they may exist. */
export async function refuseIfApiChanged(
  discovery: Discovery,
  type: TypeRef,
  signal: AbortSignal,
): Promise<void> {
  if (await discovery.find(type, signal)) return;
  const successor = discovery.known.find((resource) => sameKind(resource, type));
  if (!successor) return;
  throw new OpsError(
    'Failed',
    `${type.kind} is now served in ${successor.apiVersion}, and no longer in ${type.apiVersion}.`,
  );
}
