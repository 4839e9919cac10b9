import { isRecord, type FieldPath, type OpsError, type TypeRef } from '../model';
import { invalidAt, locationAt, type Source, type SourceWarning, type Span } from './source';
import { readDocuments, type ReadDocument } from './yaml/documents';
import { placesBy, placesIn, type Places } from './yaml/locate';
import { outlineOf } from './yaml/outline';
import { documentTextOf, type DocumentText } from './yaml/syntax';
import { streamDocuments } from './yaml/threaded';

/** An object as it is written. Only its type has been checked. */
export interface WrittenObject extends TypeRef {
  readonly [field: string]: unknown;
}

export interface Manifest {
  readonly object: WrittenObject;
  readonly document: DocumentText;
  /** The path to the object in its document: empty, unless it is an item of a List. */
  readonly path: FieldPath;
  /** Those of a List go with its first item. */
  readonly warnings: readonly SourceWarning[];
}

interface ParsedManifests {
  readonly manifests: Manifest[];
  readonly warnings: SourceWarning[];
}

export interface ScannedManifests extends ParsedManifests {
  /** One for each document or item that could not be read. */
  readonly errors: OpsError[];
}

/** The objects of a short YAML or JSON text, with Lists opened. It throws at the first fault. */
export function parseManifests(text: string, file?: string): ParsedManifests {
  const scanned: ScannedManifests = { manifests: [], warnings: [], errors: [] };
  for (const read of readDocuments({ text, file })) {
    const [{ document }, items] = [read, itemsIn(read)];
    const outline = needsPlaces(document.source, items)
      ? outlineOf(documentTextOf(document))
      : null;
    collect(read, items, placesBy(outline, document), scanned);
    if (scanned.errors[0]) throw scanned.errors[0];
  }
  return { manifests: scanned.manifests, warnings: scanned.warnings };
}

/** Reads on past faults, up to `mostErrors`, and lets other work run meanwhile. */
export function scanManifests(
  source: Source,
  signal: AbortSignal,
  mostErrors = 100,
): Promise<ScannedManifests> {
  return scanDocuments(streamDocuments(source, signal), mostErrors);
}

export async function scanDocuments(
  documents: AsyncIterable<ReadDocument>,
  mostErrors: number,
): Promise<ScannedManifests> {
  const scanned: ScannedManifests = { manifests: [], warnings: [], errors: [] };
  for await (const read of documents) {
    if (!isSelected(read.document.source, () => read.document)) continue;
    const [{ document }, items] = [read, itemsIn(read)];
    const places = needsPlaces(document.source, items) && (await placesIn(document));
    collect(read, items, places || placesBy(null, document), scanned);
    if (scanned.errors.length >= mostErrors) break;
  }
  return scanned;
}

function isSelected({ selection }: Source, spanOf: () => Span): boolean {
  return !selection || (spanOf().start < selection.end && selection.start < spanOf().end);
}

function collect(
  read: ReadDocument,
  items: readonly Item[],
  places: Places,
  into: ScannedManifests,
): void {
  if ('error' in read) {
    into.errors.push(read.error);
    return;
  }
  const { document, warnings } = read;
  const first = into.manifests.length;
  for (const item of items) {
    const at = { document, path: item.path };
    const isListed = at.path.length > 0;
    if (isListed && !isSelected(document.source, () => places(at.path).value)) continue;
    if ('reason' in item) {
      const { key, value } = places([...at.path, ...item.field]);
      into.errors.push(invalidAt(locationAt(document.source, (key ?? value).start), item.reason));
    } else {
      const isFirst = into.manifests.length === first;
      into.manifests.push({ ...at, object: item.object, warnings: isFirst ? warnings : [] });
    }
  }
  for (const warning of warnings) into.warnings.push(warning);
}

/** Whether `collect` will ask where something is written. */
function needsPlaces({ selection }: Source, items: readonly Item[]): boolean {
  return items.some(
    (item) => 'reason' in item || (selection !== undefined && item.path.length > 0),
  );
}

interface Fault {
  readonly field: FieldPath;
  readonly reason: string;
}

type Item = { readonly path: FieldPath } & ({ readonly object: WrittenObject } | Fault);

function itemsIn(read: ReadDocument): Item[] {
  return 'error' in read ? [] : itemsOf(read.value, []);
}

/** The objects that a value is or lists, and what is wrong with those that are none. */
function itemsOf(value: unknown, path: FieldPath): Item[] {
  const fault = faultOf(value);
  if (fault) return [{ path, ...fault }];
  const object = value as WrittenObject;
  if (!Object.hasOwn(object, 'items') && object.kind !== 'List') return [{ path, object }];
  // The server leaves the type out of the items of a PodList and its like.
  const itemType = { apiVersion: object.apiVersion, kind: object.kind.replace(/List$/, '') };
  return ((object.items ?? []) as unknown[]).flatMap((item, index) => {
    const typed =
      isRecord(item) && !item.kind && !item.apiVersion ? { ...item, ...itemType } : item;
    return itemsOf(typed, [...path, 'items', index]);
  });
}

function faultOf(value: unknown): Fault | undefined {
  if (!isRecord(value)) {
    const reason = Array.isArray(value)
      ? 'Expected an object, but this is a list. Separate objects with ---, or put them in a List.'
      : 'Expected a Kubernetes object, with apiVersion and kind.';
    return { field: [], reason };
  }
  for (const field of ['kind', 'apiVersion']) {
    if (!value[field]) return { field: [field], reason: `The object has no ${field}.` };
    if (typeof value[field] !== 'string')
      return { field: [field], reason: `${field} must be text.` };
  }
  if (!Array.isArray(value.items ?? []))
    return { field: ['items'], reason: 'items must be a list.' };
  return undefined;
}
