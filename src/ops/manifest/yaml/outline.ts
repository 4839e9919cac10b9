import { isMap, isScalar, isSeq, type ParsedNode } from 'yaml';
import { hasCode } from '../../model';
import type { Span } from '../source';
import { keyText, resolvePlain } from './scalars';
import { parseSyntax } from './syntax';

export type Style = 'scalar' | 'alias' | 'flow' | 'block';

type Children = Readonly<Record<string, Outline>> | Outline[];

/** The length of text whose outline is unpacked in well under a millisecond. */
const LONGEST_PACKED = 5000;

/** Where a value and all within it are written. */
export interface Outline extends Span {
  readonly style: Style;
  readonly key?: Span;
  /** As JSON if it is `packed`. */
  readonly children?: Children | string;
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

/** For passing to another thread, which receives text much faster than objects, and needs few of them. */
export function packed(outline: Outline): Outline {
  const { start, end, children } = outline;
  if (typeof children !== 'object') return outline;
  if (end - start <= LONGEST_PACKED) return { ...outline, children: JSON.stringify(children) };
  return {
    ...outline,
    children: Array.isArray(children)
      ? children.map(packed)
      : Object.fromEntries(Object.entries(children).map(([name, each]) => [name, packed(each)])),
  };
}

export function childOf({ children: held }: Outline, step: string | number): Outline | undefined {
  const children = typeof held === 'string' ? (JSON.parse(held) as Children) : held;
  if (Array.isArray(children)) return typeof step === 'number' ? children[step] : undefined;
  return children && Object.hasOwn(children, step) ? children[step] : undefined;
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
