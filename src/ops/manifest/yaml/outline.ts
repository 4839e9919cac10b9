import { isMap, isScalar, isSeq, type ParsedNode } from 'yaml';
import { hasCode } from '../../model';
import type { Span } from '../source';
import { keyText, resolvePlain } from './scalars';
import { parseSyntax } from './syntax';

export type Style = 'scalar' | 'alias' | 'flow' | 'block';

/** Where a value and all within it are written. It passes between threads as JSON. */
export interface Outline extends Span {
  readonly style: Style;
  readonly key?: Span;
  readonly children?: Readonly<Record<string, Outline>> | Outline[];
}

/** Null for an empty document, and for one that only the quicker readers take, as above the token limit. */
export function outlineOf(text: string): Outline | null {
  try {
    const { root } = parseSyntax({ source: { text }, start: 0, end: text.length });
    return root && outlineNode(root);
  } catch (error) {
    if (hasCode(error, 'InvalidManifest')) return null;
    throw error;
  }
}

function outlineNode(node: ParsedNode): Outline {
  if (!isMap(node) && !isSeq(node))
    return { ...spanOf(node), style: isScalar(node) ? 'scalar' : 'alias' };
  const children = isMap(node)
    ? Object.fromEntries(
        node.items.map(({ key, value }) => [nameOf(key), outlineEntry(key, value)]),
      )
    : node.items.map(outlineNode);
  return { ...spanOf(node), style: node.flow ? 'flow' : 'block', children };
}

function outlineEntry(key: ParsedNode, value: ParsedNode | null): Outline {
  const outline: Outline = value ? outlineNode(value) : { ...spanOf(key), style: 'scalar' };
  return { ...outline, key: spanOf(key) };
}

function spanOf({ range: [start, end] }: ParsedNode): Span {
  return { start, end };
}

function nameOf(key: ParsedNode): string {
  if (!isScalar(key)) return '';
  return key.type === 'PLAIN' ? keyText(resolvePlain(key.source) ?? '', key.source) : key.source;
}
