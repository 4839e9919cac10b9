import { isRecord, LAST_APPLIED, type KubeObject } from './object';
import { groupKind, type TypeRef } from './ref';

/** Neither mask is valid base64, so the server refuses one that is sent by mistake. */
export const SECRET_MASK = '***';
export const CHANGED_SECRET_MASK = '*** (changed)';

export function isSecret(type: TypeRef): boolean {
  return groupKind(type) === 'Secret';
}

/**
 * Hides a Secret's values, and the last-applied annotation, which repeats them. With `previous`,
 * a key whose value differs from that version's is marked, so that a diff still shows it.
 */
export function maskSecret(object: KubeObject, previous?: KubeObject | null): KubeObject {
  if (!isSecret(object)) return object;
  const masked = { ...object };
  for (const field of ['data', 'stringData']) {
    if (object[field] !== undefined) masked[field] = maskValues(object[field], previous?.[field]);
  }
  const { annotations } = object.metadata;
  if (annotations?.[LAST_APPLIED]) {
    masked.metadata = {
      ...object.metadata,
      annotations: { ...annotations, [LAST_APPLIED]: SECRET_MASK },
    };
  }
  return masked;
}

function maskValues(values: unknown, previous: unknown): unknown {
  if (!isRecord(values)) return SECRET_MASK;
  const changed = (key: string) =>
    isRecord(previous) && Object.hasOwn(previous, key) && previous[key] !== values[key];
  return Object.fromEntries(
    Object.keys(values).map((key) => [key, changed(key) ? CHANGED_SECRET_MASK : SECRET_MASK]),
  );
}
