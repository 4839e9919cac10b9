import { isMap, isScalar, isSeq, type ParsedNode, type YAMLMap } from 'yaml';
import { hasCode, type FieldPath } from '../../model';
import type { Span } from '../source';
import { keyText, resolvePlain } from './scalars';
import { parseSyntax, type DocumentText } from './syntax';

/** Where a field is written, in offsets of the source. */
export interface FieldPlace {
  /** False if the path leads on past what the text spells out, which this is then the place of. */
  readonly exact: boolean;
  /** Absent for a list's item and for the whole document. */
  readonly key?: Span;
  readonly value: Span;
  readonly style: 'scalar' | 'alias' | 'flow' | 'block';
}

type Entry = YAMLMap.Parsed['items'][number];

/** A tree is many times the size of its text, so it is built again only when a place is wanted. */
const trees = new WeakMap<DocumentText, ParsedNode | null>();
const indexes = new WeakMap<YAMLMap.Parsed, Map<string, Entry>>();

export function placeIn(document: DocumentText, path: FieldPath): FieldPlace {
  if (!trees.has(document)) trees.set(document, treeOf(document));
  let node = trees.get(document) ?? null;
  let key: ParsedNode | undefined;
  let steps = 0;
  for (const step of path) {
    const entry = isMap(node) ? entriesOf(node).get(String(step)) : undefined;
    const item = isSeq(node) && typeof step === 'number' ? node.items[step] : undefined;
    if (!entry && !item) break;
    key = entry?.key;
    node = entry?.value ?? item ?? null;
    steps++;
  }
  const spanOf = ({ range }: ParsedNode) => ({
    start: document.start + range[0],
    end: Math.min(document.start + range[1], document.end),
  });
  const shown = node ?? key;
  return {
    exact: steps === path.length,
    key: key && spanOf(key),
    value: shown ? spanOf(shown) : document,
    style: styleOf(node),
  };
}

/** The quicker readers take some texts that this one refuses, such as those above its token limit. */
function treeOf(document: DocumentText): ParsedNode | null {
  try {
    return parseSyntax(document).root;
  } catch (error) {
    if (hasCode(error, 'InvalidManifest')) return null;
    throw error;
  }
}

function entriesOf(map: YAMLMap.Parsed): Map<string, Entry> {
  const index = indexes.get(map) ?? new Map(map.items.map((entry) => [nameOf(entry.key), entry]));
  indexes.set(map, index);
  return index;
}

function nameOf(key: ParsedNode): string {
  if (!isScalar(key)) return '';
  return key.type === 'PLAIN' ? keyText(resolvePlain(key.source) ?? '', key.source) : key.source;
}

function styleOf(node: ParsedNode | null): FieldPlace['style'] {
  if (isMap(node) || isSeq(node)) return node.flow ? 'flow' : 'block';
  return !node || isScalar(node) ? 'scalar' : 'alias';
}
