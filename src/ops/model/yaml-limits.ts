// What every reader of YAML holds to, as a few lines of aliases can stand for gigabytes.
import type { ParsedNode } from 'yaml';

export const MAX_DEPTH = 200;
export const TOO_DEEP = `Nested deeper than the limit of ${MAX_DEPTH} levels.`;
export const ALIAS_IN_ITS_ANCHOR = 'This alias is inside its own anchor.';
export const ALIAS_WITHOUT_ANCHOR =
  'This alias has no anchor before it. A value that starts with * needs quotes.';
/** What a value counts for in the size of an anchor, besides its text. */
export const VALUE_SIZE = 32;

/** About what kubectl allows, which is 99 values by alias for each that is written. */
const MOST_GROWTH = 500;
const MOST_MB = 64;

/** Counts what the aliases of one file stand for. */
export class AliasBudget {
  #leftInFile = MOST_MB * 2 ** 20;
  #leftInDocument = 0;

  startDocument(length: number): this {
    this.#leftInDocument = length * MOST_GROWTH;
    return this;
  }

  /** Takes the size of an alias's anchor. Gives the reason to refuse, if that was too much. */
  spend(size: number): string | undefined {
    const refusal = (limit: string) => `Aliases expand to more than the limit of ${limit}.`;
    if ((this.#leftInDocument -= size) < 0)
      return refusal(`${MOST_GROWTH} times the document's size`);
    return (this.#leftInFile -= size) < 0 ? refusal(`${MOST_MB} MB`) : undefined;
  }

  /** Spends on an anchor whose size is not known, and measures no more of it than is left. */
  affords(value: unknown, depth = 0): boolean {
    const size = VALUE_SIZE + (typeof value === 'string' ? value.length : 0);
    if (depth > MAX_DEPTH || this.spend(size)) return false;
    if (typeof value !== 'object' || value === null) return true;
    const parts = Array.isArray(value) ? value : Object.entries(value).flat();
    return parts.every((part) => this.affords(part, depth + 1));
  }
}

interface Extent {
  readonly size: number;
  readonly height: number;
}

/** For a tree that `yaml` itself is to turn into values. `refuse` gets the first fault and its offset. */
export function checkYamlLimits(
  root: ParsedNode | null,
  budget: AliasBudget,
  refuse: (reason: string, offset: number) => never,
): void {
  /** An anchor is undefined while its own node is being measured. */
  const anchors = new Map<string, Extent | undefined>();
  const measure = (node: ParsedNode, depth: number): Extent => {
    const [offset] = node.range;
    if (depth > MAX_DEPTH) refuse(TOO_DEEP, offset);
    if ('resolve' in node) {
      const extent = anchors.get(node.source) ?? refuse(whyUnknown(node.source), offset);
      const fault = depth + extent.height > MAX_DEPTH ? TOO_DEEP : budget.spend(extent.size);
      return fault ? refuse(fault, offset) : extent;
    }
    if (node.anchor) anchors.set(node.anchor, undefined);
    const extent = { size: VALUE_SIZE + ('items' in node ? 0 : node.source.length), height: 0 };
    for (const item of 'items' in node ? node.items : []) {
      for (const child of 'key' in item ? [item.key, item.value] : [item]) {
        const { size, height } = child ? measure(child, depth + 1) : { size: 0, height: 0 };
        extent.size += size;
        extent.height = Math.max(extent.height, height + 1);
      }
    }
    if (node.anchor) anchors.set(node.anchor, extent);
    return extent;
  };
  const whyUnknown = (name: string) =>
    anchors.has(name) ? ALIAS_IN_ITS_ANCHOR : ALIAS_WITHOUT_ANCHOR;
  if (root) measure(root, 0);
}
