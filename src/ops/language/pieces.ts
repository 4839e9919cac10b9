// A text in pieces that can be sketched one by one, so that a long List costs no more than documents.
import type { Span } from '../manifest';
import { isRecord } from '../model';
import { sketch } from './sketch';

/** A document, or one item of a List with its dash. */
export interface Piece extends Span {
  /** Set for an item: the List's own fields. */
  readonly list?: { readonly apiVersion: string; readonly kind: string };
}

const LONGEST_WHOLE = 10_000;
/** Up to the line of the first dash, whose indentation it captures. */
const ITEMS = /^items:[ \t]*\r?\n(?=( *)-\s)/m;
const TOP_LEVEL_KEY = /^[^\s#-]/m;
/** An item may refer to a part of another. */
const ANCHOR = /[\s[{,]&[^\s&]/;

export function documentsIn(text: string): Span[] {
  const documents: Span[] = [];
  let start = text.startsWith('\uFEFF') ? 1 : 0;
  for (const { index, 0: line } of text.matchAll(/^\uFEFF?---.*/gm)) {
    documents.push({ start, end: Math.max(start, index) });
    start = index + line.length;
  }
  return [...documents, { start, end: text.length }];
}

export function piecesIn(text: string): Piece[] {
  return documentsIn(text).flatMap((document) => itemsIn(text, document) ?? document);
}

/** Undefined unless the document is a long List, with its items below dashes. */
function itemsIn(text: string, document: Span): Piece[] | undefined {
  if (document.end - document.start <= LONGEST_WHOLE) return undefined;
  const own = text.slice(document.start, document.end);
  const opening = ITEMS.exec(own);
  if (!opening || ANCHOR.test(own)) return undefined;
  const from = opening.index + opening[0].length;
  const [items = ''] = own.slice(from).split(TOP_LEVEL_KEY, 1);
  const rest = own.slice(0, opening.index) + own.slice(from + items.length);
  const { value } = sketch(rest, { start: 0, end: rest.length });
  const { apiVersion, kind } = isRecord(value) ? value : {};
  if (typeof apiVersion !== 'string' || typeof kind !== 'string' || !kind.endsWith('List'))
    return undefined;
  const dashes = new RegExp(`^${opening[1] ?? ''}-(?=\\s)`, 'gm');
  const starts = [...items.matchAll(dashes)].map(({ index }) => index);
  const [offset, list] = [document.start + from, { apiVersion, kind }];
  return starts.map((start, index) => ({
    start: offset + start,
    end: offset + (starts[index + 1] ?? items.length),
    list,
  }));
}
