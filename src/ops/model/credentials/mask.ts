import { parseJson, stringifyJson } from '../json';
import { isRecord, valueAt, type KubeObject } from '../object';
import { maskSecret, SECRET_MASK } from '../secrets';
import { assignedSpans } from './assignments';
import { accessRuleSpans } from './directives';
import { groupedSpans } from './groups';
import { isCredentialName, isGroupName, isHarmlessValue, isMemberName } from './names';
import { shapedSpans } from './shapes';
import { mergeSpans, type SecretSpan } from './spans';

/** For whoever is given masked credentials. */
export const MASKED = `Credentials are masked as ${SECRET_MASK}. Do not write a mask back.`;

/** The keys of these maps are chosen freely, and their values select objects. */
const LABELS = /^(labels|matchLabels|selector|nodeSelector|podLabels|secretKeys)$/;
/** Each value in these is a credential, whatever its key. */
const ALL_CREDENTIALS = /^(stringData|passwords|tokens|apiKeys)$/;
/** These hold the value of the name beside them, or of the field that they are in. */
const HOLDS_THE_VALUE = /^(value|values|plain|plaintext)$/;
/** Beside one of these, `secretKey` names a key of a Secret. */
const NAMES_A_SECRET = ['remoteRef', 'secretName', 'existingSecret'];

/**
 * Masks the credentials in a text that a name or a shape gives away. `preceding` is what came before
 * it, which may hold the name or the start of one.
 */
export function maskText(text: string, preceding = ''): string {
  return maskParts([preceding, text], '', SECRET_MASK)[1] ?? '';
}

/**
 * Masks the credentials in a value, at any depth. What holds none is given back as the same object,
 * so `!==` tells whether anything was masked.
 */
export function maskCredentials<T>(value: T, mask = SECRET_MASK): T {
  return masked(value, 'plain', mask) as T;
}

/** Masks all of each Secret and each record of a Helm release in a value, at any depth. */
export function maskSecretsIn<T>(value: T): T {
  if (Array.isArray(value)) return value.map(maskSecretsIn) as T;
  if (!isRecord(value)) return value;
  const safe = isObject(value) ? withoutSecrets(value) : value;
  return mapFields(safe, (_key, each) => maskSecretsIn(each)) as T;
}

function isObject(value: Record<string, unknown>): value is KubeObject {
  const { apiVersion, kind, metadata } = value;
  return typeof apiVersion === 'string' && typeof kind === 'string' && isRecord(metadata);
}

/** Helm can keep a release, values and all, in a ConfigMap. */
function withoutSecrets(object: KubeObject): KubeObject {
  const { labels, name } = object.metadata as Partial<KubeObject['metadata']>;
  const isRecordOfRelease =
    object.kind === 'ConfigMap' &&
    valueAt(object, ['data', 'release']) !== undefined &&
    (labels?.owner === 'helm' || String(name).startsWith('sh.helm.release.'));
  return isRecordOfRelease ? { ...object, data: { release: SECRET_MASK } } : maskSecret(object);
}

/** What the place of a value says about it. A `member` is in a map of credentials, an `entry` in a list. */
type Place = 'plain' | 'credential' | 'credentials' | 'labels' | 'member' | 'entry';

function masked(value: unknown, place: Place, mask: string): unknown {
  if (isRecord(value))
    return mapFields(value, (key, each) => masked(each, placeOf(key, value, place), mask));
  const isCredential =
    place === 'credential' ||
    place === 'credentials' ||
    (place === 'member' && !Array.isArray(value));
  if (Array.isArray(value)) {
    // A flag and its value are two items, and so are the lines of a key in quoted evidence.
    const items =
      !isCredential && value.every((item) => typeof item === 'string')
        ? maskTexts(value, mask)
        : value.map((item) => masked(item, place === 'member' ? 'entry' : place, mask));
    return items.every((item, index) => item === value[index]) ? value : items;
  }
  if (typeof value === 'number' || typeof value === 'bigint') return isCredential ? mask : value;
  if (typeof value !== 'string') return value;
  return isCredential && !isHarmlessValue(value) ? mask : maskTexts([value], mask)[0];
}

function placeOf(key: string, map: Record<string, unknown>, outer: Place): Place {
  if (outer === 'labels' || outer === 'credentials') return outer;
  if (LABELS.test(key)) return 'labels';
  if (ALL_CREDENTIALS.test(key)) return 'credentials';
  if (key === 'secretKey' && NAMES_A_SECRET.some((other) => other in map)) return 'plain';
  if (!HOLDS_THE_VALUE.test(key)) return placeOfField(key, map, outer);
  if (outer === 'entry' || outer === 'member') return 'credential';
  const isNamed = [map.name, map.key].some(
    (name) => typeof name === 'string' && isCredentialName(name),
  );
  return isNamed ? 'credential' : outer;
}

function placeOfField(key: string, map: Record<string, unknown>, outer: Place): Place {
  const isMember = outer === 'member' && isMemberName(key, 'name' in map || 'secretName' in map);
  if (isRecord(map[key]) && (isMember || isGroupName(key))) return 'member';
  if (isCredentialName(key)) return 'credential';
  if (Array.isArray(map[key]) && isGroupName(key)) return 'entry';
  return isMember ? 'member' : 'plain';
}

function mapFields(
  map: Record<string, unknown>,
  convert: (key: string, value: unknown) => unknown,
) {
  const entries = Object.entries(map).map(([key, each]) => [key, convert(key, each)] as const);
  return entries.every(([key, each]) => each === map[key]) ? map : Object.fromEntries(entries);
}

function maskTexts(texts: readonly string[], mask: string): string[] {
  return maskParts(
    texts.map((text) => maskJson(text, mask)),
    '\n',
    mask,
  );
}

/** One line of JSON, such as what kubectl last applied, may hold whole files and objects. */
function maskJson(text: string, mask: string): string {
  const line = text.trimEnd();
  if (!/^\[?\{"/.test(line) || line.includes('\n')) return text;
  try {
    const value = parseJson(line);
    const safe = masked(maskSecretsIn(value), 'plain', mask);
    const printed = stringifyJson(safe);
    return printed === stringifyJson(value) ? text : printed + text.slice(line.length);
  } catch {
    return text;
  }
}

/** Reads the parts as one text, and gives each with its share of the masks. */
function maskParts(parts: readonly string[], separator: string, mask: string): string[] {
  const text = parts.join(separator);
  const spans: SecretSpan[] = mergeSpans(
    [assignedSpans, groupedSpans, accessRuleSpans, shapedSpans].flatMap((find) => [...find(text)]),
  );
  let next = 0;
  let from = 0;
  return parts.map((part) => {
    const to = from + part.length;
    let result = '';
    for (let span = spans[next]; span && span[0] < to; span = spans[++next]) {
      if (span[1] > from) result += text.slice(from, Math.max(from, span[0])) + mask;
      from = Math.max(from, Math.min(span[1], to));
      if (span[1] > to) break;
    }
    result += text.slice(from, to);
    from = to + separator.length;
    return result;
  });
}
