import {
  isAlias,
  isMap,
  isScalar,
  type Alias,
  type ParsedNode,
  type Scalar,
  type YAMLMap,
} from 'yaml';
import {
  ALIAS_IN_ITS_ANCHOR,
  ALIAS_WITHOUT_ANCHOR,
  isRecord,
  MAX_DEPTH,
  NO_BREAK_SPACE,
  VALUE_SIZE,
  type AliasBudget,
} from '../../model';
import type { SourceWarning } from '../source';
import { keyText, resolvePlain, resolveTagged, type ScalarValue } from './scalars';
import { invalidIn, tooDeep, warningIn, type DocumentText } from './syntax';

interface Anchored {
  readonly value: unknown;
  readonly size: number;
  readonly height: number;
}

function isMergeKey(node: unknown): boolean {
  return isScalar(node) && node.value === '<<' && node.type === 'PLAIN';
}

/** Turns one document's syntax tree into JSON. An alias shares the value of its anchor. */
export class Evaluator {
  readonly warnings: SourceWarning[] = [];
  /** An anchor is undefined while its own node is being read. */
  readonly #anchors = new Map<string, Anchored | undefined>();
  #size = 0;
  #deepest = 0;

  constructor(
    private readonly document: DocumentText,
    private readonly aliases: AliasBudget,
  ) {}

  value(node: ParsedNode | null, depth = 0): unknown {
    const value = this.#node(node, depth);
    if (node && typeof value === 'number' && !Number.isFinite(value)) {
      throw this.#invalid(node, 'JSON has no infinity and no NaN. Put the value in quotes.');
    }
    return value;
  }

  #node(node: ParsedNode | null, depth: number): unknown {
    if (!node) return null;
    if (isAlias(node)) return this.#alias(node, depth);
    if (!node.anchor) return this.#content(node, depth);

    const [size, deepest] = [this.#size, this.#deepest];
    this.#anchors.set(node.anchor, undefined);
    this.#deepest = depth;
    const value = this.#content(node, depth);
    this.#anchors.set(node.anchor, {
      value,
      size: this.#size - size,
      height: this.#deepest - depth,
    });
    this.#deepest = Math.max(deepest, this.#deepest);
    return value;
  }

  #content(node: Exclude<ParsedNode, Alias.Parsed>, depth: number): unknown {
    this.#reach(node, depth, VALUE_SIZE);
    if (isScalar(node)) return this.#scalar(node);
    if (isMap(node)) return this.#map(node, depth + 1);
    return node.items.map((item) => this.value(item, depth + 1));
  }

  #reach(node: ParsedNode, depth: number, size: number): void {
    if (depth > MAX_DEPTH) throw tooDeep(this.document, node.range[0]);
    this.#deepest = Math.max(this.#deepest, depth);
    this.#size += size;
  }

  #alias(node: Alias.Parsed, depth: number): unknown {
    const anchored = this.#anchors.get(node.source);
    if (!anchored) {
      throw this.#invalid(
        node,
        this.#anchors.has(node.source) ? ALIAS_IN_ITS_ANCHOR : ALIAS_WITHOUT_ANCHOR,
      );
    }
    this.#reach(node, depth + anchored.height, anchored.size);
    const excess = this.aliases.spend(anchored.size);
    if (excess) throw this.#invalid(node, excess);
    return anchored.value;
  }

  #scalar(node: Scalar.Parsed): ScalarValue {
    const { source, tag, type } = node;
    this.#size += source.length;
    if (!tag) return type === 'PLAIN' ? resolvePlain(source) : source;
    const value = resolveTagged(tag, source);
    if (value === undefined) throw this.#invalid(node, 'The value does not fit its tag.');
    return value;
  }

  #map(node: YAMLMap.Parsed, depth: number): Record<string, unknown> {
    const entries: [string, unknown][] = [];
    const written = new Set<string>();
    for (const { key, value } of node.items) {
      if (isMergeKey(key)) {
        for (const map of this.#merged(key, value, depth)) {
          for (const entry of Object.entries(map)) entries.push(entry);
        }
        continue;
      }
      const name = this.#key(key, depth);
      if (written.has(name)) this.#warn(key, `Duplicate key "${name}": the last one wins.`);
      if (name.startsWith('\u00a0')) this.#warn(key, NO_BREAK_SPACE);
      written.add(name);
      entries.push([name, this.value(value, depth)]);
    }
    // Unlike an assignment, this keeps a key named `__proto__`.
    return Object.fromEntries(entries);
  }

  /** In kubectl a merge also overrides the keys above it. Of several maps, the first wins. */
  #merged(key: ParsedNode, node: ParsedNode | null, depth: number): Record<string, unknown>[] {
    const maps = [this.value(node, depth - 1)].flat();
    if (maps.every(isRecord)) return maps.reverse();
    throw this.#invalid(key, 'The merge key << takes a map or a list of maps.');
  }

  #key(node: ParsedNode, depth: number): string {
    const value = this.#node(node, depth);
    if (value === null)
      throw this.#invalid(node, 'A key cannot be empty or null. Put it in quotes.');
    if (typeof value === 'object') {
      throw this.#invalid(
        node,
        'A key cannot be a map or a list. If this is a {{ placeholder }}, render the template first.',
      );
    }
    return keyText(value as Exclude<ScalarValue, null>, isScalar(node) ? node.source : '0');
  }

  #warn(node: ParsedNode, message: string): void {
    this.warnings.push(warningIn(this.document, node.range[0], message));
  }

  #invalid(node: ParsedNode, reason: string) {
    return invalidIn(this.document, node.range[0], reason);
  }
}
