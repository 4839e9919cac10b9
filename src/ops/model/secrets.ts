import { isRecord, LAST_APPLIED, type KubeObject } from './object';
import { groupKind, type TypeRef } from './ref';

/** Neither mask is valid base64, so the server refuses one that is sent by mistake. */
export const SECRET_MASK = '***';
export const CHANGED_SECRET_MASK = '*** (changed)';

/** A manifest as text, or one that a tool has compressed and encoded. */
const HOLDS_A_MANIFEST = /\b(data|stringData)\\*"?\s*:|[\w+/-]{100}/;
/** A shorter value, such as `true`, is in an annotation by chance. */
const SHORTEST_REPEATED = 6;

export function isSecretMask(value: unknown): boolean {
  return value === SECRET_MASK || value === CHANGED_SECRET_MASK;
}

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

/**
 * `maskSecret` for a copy that is never written back. It also hides the annotations in which other
 * tools repeat the values.
 */
export function withoutSecretValues(object: KubeObject, previous?: KubeObject | null): KubeObject {
  const masked = maskSecret(object, previous);
  const { annotations } = masked.metadata;
  if (!isSecret(object) || !annotations) return masked;
  const values = [...spellingsOf(object), ...spellingsOf(previous)];
  // A manifest that the server has not seen yet may have a number for an annotation.
  const repeats = (text: unknown) =>
    typeof text === 'string' &&
    (HOLDS_A_MANIFEST.test(text) || values.some((value) => text.includes(value)));
  const entries = Object.entries(annotations).map(([key, text]): [string, string] => {
    if (!repeats(text)) return [key, text];
    const former = previous?.metadata.annotations?.[key] ?? text;
    return [key, former === text ? SECRET_MASK : CHANGED_SECRET_MASK];
  });
  return { ...masked, metadata: { ...masked.metadata, annotations: Object.fromEntries(entries) } };
}

/** A Secret's values, encoded and plain. */
function spellingsOf(secret: KubeObject | null | undefined): string[] {
  return Object.values(isRecord(secret?.data) ? secret.data : {})
    .map(String)
    .flatMap((encoded) => [encoded, Buffer.from(encoded, 'base64').toString().trim()])
    .filter((value) => value.length >= SHORTEST_REPEATED);
}

function maskValues(values: unknown, previous: unknown): unknown {
  if (!isRecord(values)) return SECRET_MASK;
  const changed = (key: string) =>
    isRecord(previous) && Object.hasOwn(previous, key) && previous[key] !== values[key];
  return Object.fromEntries(
    Object.keys(values).map((key) => [key, changed(key) ? CHANGED_SECRET_MASK : SECRET_MASK]),
  );
}
