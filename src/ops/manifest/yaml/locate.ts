import type { FieldPath } from '../../model';
import type { Span } from '../source';
import { outlineOf, type Outline, type Style } from './outline';
import { textOf, type DocumentText } from './syntax';
import { needsThread, outlineInThread } from './threaded';

/** Where a field is written, in offsets of the source. */
export interface FieldPlace {
  /** False if the path leads on past what the text spells out, which this is then the place of. */
  readonly exact: boolean;
  /** Absent for a list's item and for the whole document. */
  readonly key?: Span;
  readonly value: Span;
  readonly style: Style;
}

/** An outline takes the slower reader, so it is made only when a place is wanted. */
const outlines = new WeakMap<DocumentText, Outline | null>();
const preparations = new WeakMap<DocumentText, Promise<unknown>>();

export function placeIn(document: DocumentText, path: FieldPath): FieldPlace {
  if (!outlines.has(document)) outlines.set(document, outlineOf(textOf(document)));
  let outline = outlines.get(document);
  if (!outline) return { exact: path.length === 0, value: document, style: 'scalar' };
  let steps = 0;
  for (const step of path) {
    const child = childOf(outline, step);
    if (!child) break;
    outline = child;
    steps++;
  }
  const inSource = ({ start, end }: Span) => ({
    start: document.start + start,
    end: Math.min(document.start + end, document.end),
  });
  const { key, style } = outline;
  return {
    exact: steps === path.length,
    key: key && inSource(key),
    value: inSource(outline),
    style,
  };
}

function childOf({ children }: Outline, step: string | number): Outline | undefined {
  if (Array.isArray(children)) return typeof step === 'number' ? children[step] : undefined;
  return children && Object.hasOwn(children, step) ? children[step] : undefined;
}

/**
 * Makes `placeIn` quick for the long ones of these documents. Without this it is as right, but
 * holds its thread for seconds a megabyte.
 */
export async function prepareToLocate(
  places: Iterable<{ readonly document: DocumentText }>,
): Promise<void> {
  for (const { document } of places) {
    if (outlines.has(document) || !needsThread(document.end - document.start)) continue;
    const preparing =
      preparations.get(document) ??
      outlineInThread(textOf(document)).then((outline) => outlines.set(document, outline));
    preparations.set(document, preparing);
    await preparing;
  }
}
