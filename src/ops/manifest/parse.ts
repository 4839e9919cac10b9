import {
  isRecord,
  type FieldPath,
  type OpsError,
  type SourceLocation,
  type TypeRef,
} from '../model';
import { resolveField } from './field-path';
import { invalidAt, locationAt, type Source, type SourceWarning, type Span } from './source';
import { readDocuments, type ReadDocument } from './yaml/documents';
import { placeIn, type FieldPlace } from './yaml/locate';
import type { DocumentText } from './yaml/syntax';
import { streamDocuments } from './yaml/threaded';

/** An object as it is written. Only its type has been checked. */
export interface WrittenObject extends TypeRef {
  readonly [field: string]: unknown;
}

export interface Manifest {
  readonly object: WrittenObject;
  readonly document: DocumentText;
  /** The way to the object in its document: empty, unless it is an item of a List. */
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

/** The objects of a YAML or JSON text, with Lists opened. It throws at the first fault. */
export function parseManifests(text: string, file?: string): ParsedManifests {
  const scanned: ScannedManifests = { manifests: [], warnings: [], errors: [] };
  for (const read of readDocuments({ text, file })) {
    collect(read, scanned);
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
    if (isSelected(read.document.source, () => read.document)) collect(read, scanned);
    if (scanned.errors.length >= mostErrors) break;
  }
  return scanned;
}

function isSelected({ selection }: Source, spanOf: () => Span): boolean {
  return !selection || (spanOf().start < selection.end && selection.start < spanOf().end);
}

function collect(read: ReadDocument, into: ScannedManifests): void {
  if ('error' in read) {
    into.errors.push(read.error);
    return;
  }
  const index = into.manifests.length;
  collectValue(read.value, { document: read.document, path: [] }, into);
  const first = into.manifests[index];
  if (first) into.manifests[index] = { ...first, warnings: read.warnings };
  for (const warning of read.warnings) into.warnings.push(warning);
}

type Position = Pick<Manifest, 'document' | 'path'>;

function collectValue(value: unknown, at: Position, into: ScannedManifests): void {
  const fault = faultOf(value);
  if (fault) {
    into.errors.push(invalidAt(startOf(at, fault.field), fault.reason));
    return;
  }
  const object = value as WrittenObject;
  if (!Object.hasOwn(object, 'items') && object.kind !== 'List') {
    into.manifests.push({ ...at, object, warnings: [] });
    return;
  }
  // The server leaves the type out of the items of a PodList and its like.
  const itemType = { apiVersion: object.apiVersion, kind: object.kind.replace(/List$/, '') };
  for (const [index, item] of ((object.items ?? []) as unknown[]).entries()) {
    const path = [...at.path, 'items', index];
    if (!isSelected(at.document.source, () => placeIn(at.document, path).value)) continue;
    const typed =
      isRecord(item) && !item.kind && !item.apiVersion ? { ...item, ...itemType } : item;
    collectValue(typed, { ...at, path }, into);
  }
}

function faultOf(value: unknown): { field: FieldPath; reason: string } | undefined {
  if (!isRecord(value)) {
    const reason = Array.isArray(value)
      ? 'Expected an object, but this is a list. Part objects with ---, or put them in a List.'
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

/** Where a field is written. It is given as a path, or as the server spells it. */
export function placeOf(manifest: Manifest, field: FieldPath | string = []): FieldPlace {
  const { path, exact } =
    typeof field === 'string' ? resolveField(manifest.object, field) : { path: field, exact: true };
  const place = placeIn(manifest.document, [...manifest.path, ...path]);
  return { ...place, exact: exact && place.exact };
}

/** The line and column at which a field starts, or else the nearest of its parents. */
export function startOf({ document, path }: Position, field: FieldPath = []): SourceLocation {
  const { key, value } = placeIn(document, [...path, ...field]);
  return locationAt(document.source, (key ?? value).start);
}
