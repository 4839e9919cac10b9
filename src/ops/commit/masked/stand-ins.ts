import {
  isRecord,
  isSecret,
  maskCredentials,
  SECRET_MASK,
  stringifyJson,
  valueAt,
  withValueAt,
  type KubeObject,
} from '../../model';
import { bodyOf, leavesAt, maskedPaths, seenOf, type Authored } from './fields';

/** It is valid as a name, as base64 and in a URL. */
export const STAND_IN = 'kubeops0standin0';
/** A Secret for a registry must hold a JSON object. */
const SECRET_STAND_IN = `{"${STAND_IN}":{}}`;

/**
 * The change with a stand-in for each credential that it sends, so that the server has no guess to
 * compare with what is stored. Undefined if it sends none, or if none is stored.
 */
export function withStandIns(change: Authored): Authored | undefined {
  const { ref, before } = change;
  const body = bodyOf(change);
  // A JSON patch that reaches a credential is refused.
  if (!before || !isRecord(body) || maskedPaths(before).length === 0) return undefined;
  const seen = seenOf(before);
  const named = keepingNumbers(body, maskCredentials(body, STAND_IN));
  const sent = isSecret(ref)
    ? {
        ...(over(named, seen, STAND_IN) as object),
        data: over(body.data, seen.data, btoa(SECRET_STAND_IN)),
        stringData: over(body.stringData, seen.data, SECRET_STAND_IN),
      }
    : over(named, seen, STAND_IN);
  if (stringifyJson(sent) === stringifyJson(body)) return undefined;
  return change.type === 'apply'
    ? { ...change, object: sent as KubeObject }
    : { ...change, patch: sent };
}

/** Replaces what is sent for a field that is masked whole, whatever its name. */
function over(sent: unknown, seen: unknown, standIn: string): unknown {
  if (isRecord(sent)) {
    const entries = Object.entries(sent).map(([key, each]) => [
      key,
      over(each, valueAt(seen, [key]), standIn),
    ]);
    return Object.fromEntries(entries);
  }
  if (seen !== SECRET_MASK) return sent;
  return typeof sent === 'string' ? standIn : typeof sent === 'number' ? 0 : sent;
}

/** A schema would refuse a text in the place of a number. */
function keepingNumbers(sent: unknown, replaced: unknown): unknown {
  return leavesAt(sent)
    .filter(({ value, path }) => typeof value !== 'string' && valueAt(replaced, path) === STAND_IN)
    .reduce((result, { path }) => withValueAt(result, path, 0), replaced);
}
