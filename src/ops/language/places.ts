// Finding objects and fields in a sketch.
import type { Span } from '../manifest';
import { isRecord, type FieldPath, type TypeRef } from '../model';
import { documentsIn, piecesIn, type Piece } from './pieces';
import { keyNameOf, sketch, type Sketch } from './sketch';

/** A map that is, or may become, an object. A missing `apiVersion` or `kind` is empty. */
export interface SketchedObject {
  readonly node: Sketch;
  readonly object: TypeRef & Readonly<Record<string, unknown>>;
}

/** What is written at one offset. */
export interface Spot extends SketchedObject {
  /** From the object to the field. */
  readonly path: FieldPath;
  /** The object's node, and then that of each step of the path. */
  readonly trail: readonly Sketch[];
  /** The key or the scalar that the offset touches. */
  readonly word: Sketch;
  readonly isKey: boolean;
}

export function sketchAround(text: string, offset: number): Sketch | undefined {
  const document = documentsIn(text).find((span) => touches(span, offset));
  return document && sketch(text, document);
}

/** The document itself, or the items of a List. `given` is its type where it need not say so. */
export function objectsIn(node: Sketch, given?: TypeRef): SketchedObject[] {
  const written = isRecord(node.value) ? node.value : {};
  const [apiVersion, kind] = (['apiVersion', 'kind'] as const).map((key) =>
    typeof written[key] === 'string' ? written[key] : given?.[key],
  );
  const object = { ...written, apiVersion: apiVersion ?? '', kind: kind ?? '' };
  const items = object.kind.endsWith('List') ? childOf(node, 'items') : undefined;
  if (!items || !Array.isArray(items.value)) return [{ node, object }];
  return objectsAmong(items, object);
}

export function objectsInPiece(text: string, piece: Piece, given?: TypeRef): SketchedObject[] {
  const root = sketch(text, piece);
  return piece.list ? objectsAmong(root, piece.list) : objectsIn(root, given);
}

function objectsAmong(items: Sketch, list: TypeRef): SketchedObject[] {
  const itemType = { apiVersion: list.apiVersion, kind: list.kind.replace(/List$/, '') };
  return items.children.flatMap((item) => objectsIn(item, itemType.kind ? itemType : undefined));
}

export function spotAt(text: string, offset: number, given?: TypeRef): Spot | undefined {
  const found = piecesIn(text)
    .filter((piece) => touches(piece, offset))
    .flatMap((piece) => objectsInPiece(text, piece, given))
    .find(({ node }) => touches(node, offset));
  if (!found) return undefined;
  const [path, trail] = [[] as (string | number)[], [found.node]];
  for (let node = found.node; ;) {
    if (node.style !== 'block' && node.style !== 'flow')
      return { ...found, path, trail, word: node, isKey: false };
    const index = node.children.findIndex((child) =>
      [child.key, child].some((span) => span && touches(span, offset)),
    );
    const child = node.children[index];
    if (!child) return undefined;
    path.push(child.key ? keyNameOf(child) : index);
    trail.push((node = child));
    if (child.key && touches(child.key, offset))
      return { ...found, path, trail, word: child.key, isKey: true };
  }
}

/** The node of a field, or else that of the nearest of its parents that is written out. */
export function nodeAt(root: Sketch, path: FieldPath): { node: Sketch; isExact: boolean } {
  let node = root;
  for (const step of path) {
    const child = childOf(node, step);
    if (!child) return { node, isExact: false };
    node = child;
  }
  return { node, isExact: true };
}

function childOf({ children }: Sketch, step: string | number): Sketch | undefined {
  return typeof step === 'number'
    ? children[step]
    : children.findLast((child) => child.key && keyNameOf(child) === step);
}

/** What to mark for a node: a scalar itself, else its key, else its first key. */
export function headOfNode(node: Sketch): Span {
  const isShort = node.children.length === 0 && node.style !== 'text' && node.end > node.start;
  const { start, end } = isShort ? node : (node.key ?? node.children[0]?.key ?? node);
  return { start, end };
}

function touches({ start, end }: Span, offset: number): boolean {
  return start <= offset && offset <= end;
}

export function startsWithPath(path: FieldPath, start: FieldPath): boolean {
  return start.every((step, index) => step === path[index]);
}
