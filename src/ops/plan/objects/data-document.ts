import { parse } from 'yaml';
import { parseValue, RENDERED, type Source } from '../../manifest';
import { isRecord, OpsError, type KubeObject, type TypeRef } from '../../model';
import { entriesOf } from './data';
import type { DataContent } from './data-object';
import { keyProblem } from './data-sources';

const DATA_FIELDS = ['data', 'stringData', 'binaryData'];

/** What a text gives a Secret or ConfigMap. It is a map of keys to values, or a manifest of that kind. */
export function readDataDocument({ kind, apiVersion }: TypeRef, source: Source): DataContent {
  const file = `${source.file ?? 'source'}${source.generated ? RENDERED : ''}`;
  const invalid = (reason: string) => new OpsError('InvalidManifest', `${file}: ${reason}`);
  const document = parseValue(source.text, file);
  if (!isRecord(document)) throw invalid(`Expected a map of keys to values, or a ${kind}.`);
  // A password such as 0123 and a version such as 1.10 must stay as they are written.
  const options = {
    schema: 'failsafe',
    merge: true,
    uniqueKeys: false,
    logLevel: 'error',
    // `parseValue` has held them to the limit.
    maxAliasCount: -1,
  } as const;
  const written = parse(source.text, options) as Record<string, unknown>;

  const isManifest = [...DATA_FIELDS, 'metadata'].some((field) => isRecord(document[field]));
  if (isManifest && document.kind !== undefined && document.kind !== kind) {
    throw invalid(`Expected a ${kind}, but it has another kind.`);
  }
  const fields = isManifest
    ? Object.fromEntries(DATA_FIELDS.map((field) => [field, written[field] || undefined]))
    : { data: written };
  // Only a Secret's own manifest has base64 under `data`.
  const layout = isManifest && document.kind ? kind : 'ConfigMap';
  const entries = entriesOf({ apiVersion, kind: layout, metadata: { name: '' }, ...fields });
  if (layout !== kind && fields.stringData)
    throw invalid(`With stringData it needs "kind: Secret".`);
  const problem = [...entries.keys()].map(keyProblem).find(Boolean);
  if (problem) throw invalid(problem);
  if (!isManifest) return { entries };

  const { labels, annotations } = (document as Partial<KubeObject>).metadata ?? {};
  return {
    entries,
    type: typeof document.type === 'string' ? document.type : undefined,
    immutable: document.immutable === true || undefined,
    metadata: { labels, annotations },
  };
}
