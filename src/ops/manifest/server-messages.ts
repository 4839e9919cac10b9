import { isDeepStrictEqual } from 'node:util';
import { resolveField } from '../fields';
import { isSecret, valueAt, type FieldPath, type Outcome, type OutcomeError } from '../model';
import { locate } from './locator';
import { originOf } from './origins';
import type { Manifest, WrittenObject } from './parse';
import type { Source, Span } from './source';
import { closestTo } from './spelling';

/** Something that the server said about an object, and the text that it is about. */
export interface ServerMessage extends Span {
  readonly source: Source;
  readonly severity: 'error' | 'warning';
  readonly message: string;
  /** Where an edit may put it right: the whole field, or the object if it may be another field. */
  readonly about: Span;
}

interface Remark {
  readonly message: string;
  readonly field?: string;
}

/** The lines of a failed server-side apply: `.spec.x: field not declared in schema`. */
const SCHEMA_FAULT = /(?:^|\): |^ +)(\.(?:"[^"\n]*"|[^\s"])+): (.*)$/gm;
const KEYLESS_ITEM = /element (\d+): .* omits (?:all )?key fields? \[?"(\w+)/;
const UNKNOWN_FIELD = /unknown field "([^"]+)"/g;
const FIELD_MENTION = /[A-Za-z]\w*(?:\.[\w/-]+|\[[^\]]+\])+|\b[a-z]+[A-Z]\w*/g;
/** Plain words of a policy's own message, but for those that every object has as keys. */
const DENIAL_WORD =
  /\b(?!(?:name|namespace|kind|metadata|spec|template|app|type|value)\b)[a-z]{4,}\b/g;
/** The server's words for a field that is at odds with another, either of which may be the wrong one. */
const TWO_FIELDS =
  /: (Not found|Duplicate value|Required value|Forbidden)\b|does not match|must be unique|must (be equal to|match `)|equal to \S+ limit|\bwhen\b/;
const QUANTITY = /^[-+]?[\d.]+(?:[numkMGTPE]|[KMGTPE]i|[eE][-+]?\d+)?$/;

export async function locateServerMessages(
  manifest: Manifest,
  { error, warnings }: Pick<Outcome, 'error' | 'warnings'>,
): Promise<ServerMessage[]> {
  if (!error && warnings.length === 0) return [];
  const origin = await originOf(manifest);
  const place = (severity: ServerMessage['severity']) => async (remark: Remark) => {
    const path = pathOf(manifest.object, remark);
    const written = origin && hasAlike(origin, manifest, path) ? origin : manifest;
    const { headOf, placeOf } = await locate(written);
    const head = headOf(path?.length ? path : ['metadata', 'name']);
    const { key, value } = placeOf(TWO_FIELDS.test(remark.message) ? [] : path);
    const about = { start: (key ?? value).start, end: value.end };
    return { ...head, source: written.document.source, about, severity, message: remark.message };
  };
  return Promise.all([
    ...(error ? remarksOf(error) : []).map(place('error')),
    ...warnings.flatMap((message) => remarksOf({ message })).map(place('warning')),
  ]);
}

/** A field that a patch has changed is not the fault of the file that the object came from. */
function hasAlike(origin: Manifest, built: Manifest, path: FieldPath | undefined): boolean {
  return !path || isDeepStrictEqual(valueAt(origin.object, path), valueAt(built.object, path));
}

function remarksOf({ message, causes = [] }: Pick<OutcomeError, 'message' | 'causes'>): Remark[] {
  const named = causes.flatMap(({ field, message = '' }) =>
    field && field !== '<nil>'
      ? [{ field, message: `${field.replace(/^\./, '')}: ${message}` }]
      : [],
  );
  if (named.length > 0) return named;
  const parsed = [
    ...[...message.matchAll(SCHEMA_FAULT)].map(([, field = '', fault = '']) => ({
      field,
      message: `${field.slice(1)}: ${inPlainWords(fault)}`,
    })),
    ...[...message.matchAll(UNKNOWN_FIELD)].map(([text, field]) => ({ field, message: text })),
  ];
  return parsed.length > 0 ? parsed : [{ message }];
}

function inPlainWords(fault: string): string {
  return fault
    .replace('field not declared in schema', 'unknown field ($&)')
    .replace(/^(expected string), got &.*/, '$1. Put the value in quotes.')
    .replace(/, got &.*/, '');
}

function pathOf(object: WrittenObject, { field, message }: Remark): FieldPath | undefined {
  return field ? namedPath(object, field, message) : mentionedPath(object, message);
}

function namedPath(object: WrittenObject, field: string, message: string): FieldPath {
  const found = resolveField(object, field);
  if (!found.exact && isSecret(object)) {
    const plain = resolveField(object, field.replace(/^\.?data/, 'stringData'));
    if (plain.exact) return plain.path;
  }
  const [, index, key = ''] = KEYLESS_ITEM.exec(message) ?? [];
  if (index) return itemPath(object, [...found.path, Number(index)], key);
  // For a bad label the server names only the map, and quotes the key or the value.
  const [, quoted] = /Invalid value: "([^"]*)"/.exec(message) ?? [];
  const culprit = fieldsIn(valueAt(object, found.path), found.path).find(
    ({ path, value }) => quoted && (value === quoted || path.at(-1) === quoted),
  );
  return culprit?.path ?? found.path;
}

/** The key that an item lacks is most often there, and misspelt. */
function itemPath(object: WrittenObject, item: FieldPath, key: string): FieldPath {
  const slip = closestTo(key, Object.keys(valueAt(object, item) ?? {}));
  return slip ? [...item, slip] : item;
}

/** An admission denial names no field in a set way, but its words often do. */
function mentionedPath(object: WrittenObject, message: string): FieldPath | undefined {
  const fields = fieldsIn(object, []);
  if (message.includes('quantities must match')) {
    return fields.find(
      ({ path, value }) =>
        /^(?:limits|requests|hard|capacity)$/.test(String(path.at(-2))) &&
        !QUANTITY.test(String(value)),
    )?.path;
  }
  if (/^namespaces ".*" not found/.test(message)) return ['metadata', 'namespace'];
  if (message.includes('is deprecated in v')) return ['apiVersion'];
  const [, denial = ''] = message.split(/denied (?:the )?request:/);
  for (const [mention] of [...message.matchAll(FIELD_MENTION), ...denial.matchAll(DENIAL_WORD)]) {
    const spelling = mention.replace(/^(?:object|[A-Z]\w*)\./, '');
    const found = resolveField(object, spelling);
    if (found.exact) return found.path;
    const tail = fields.find(({ path }) => `.${path.join('.')}`.endsWith(`.${spelling}`));
    if (tail) return tail.path;
  }
  return undefined;
}

function fieldsIn(root: unknown, at: FieldPath): { path: FieldPath; value: unknown }[] {
  if (typeof root !== 'object' || root === null) return [];
  return Object.entries(root).flatMap(([key, value]: [string, unknown]) => {
    const path = [...at, Array.isArray(root) ? Number(key) : key];
    return [{ path, value }, ...fieldsIn(value, path)];
  });
}
