import type { FieldPath } from '../../model';
import type { Span } from '../source';
import { childOf, type Outline, type Style } from './outline';
import { documentTextOf, type DocumentText } from './syntax';
import { outlineSoon } from './threaded';

/** Where a field is written, in offsets of the source. */
export interface FieldPlace {
  /** False if the path leads on past what the text spells out, which this is then the place of. */
  readonly exact: boolean;
  /** Absent for a list's item and for the whole document. */
  readonly key?: Span;
  readonly value: Span;
  readonly style: Style;
}

export type Places = (path: FieldPath) => FieldPlace;

/** An outline takes the slower reader, so it is made only when a place is wanted. */
const outlines = new WeakMap<DocumentText, Promise<Outline | null>>();

/** A long document is outlined in another thread, as that takes seconds a megabyte. */
export async function placesIn(document: DocumentText): Promise<Places> {
  const outlining = outlines.get(document) ?? outlineSoon(documentTextOf(document));
  outlines.set(document, outlining);
  return placesBy(await outlining, document);
}

export function placesBy(outline: Outline | null, document: DocumentText): Places {
  return (path) => placeIn(outline, document, path);
}

function placeIn(root: Outline | null, document: DocumentText, path: FieldPath): FieldPlace {
  let outline = root;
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
