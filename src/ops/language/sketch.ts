import { resolvePlain, type Span } from '../manifest';
import { AliasBudget, isRecord, MAX_DEPTH } from '../model';

/**
 * A value and where it is written. Unlike the reader of manifests, a sketch never fails and takes
 * a few milliseconds for thousands of lines, so it serves a text that is being typed. It goes by
 * indentation, and its values are right only for ordinary YAML: nothing sketched is ever sent.
 */
export interface Sketch extends Span {
  readonly style: 'plain' | 'quoted' | 'text' | 'alias' | 'block' | 'flow';
  readonly value: unknown;
  readonly children: readonly Sketch[];
  /** Of a map's entry. */
  readonly key?: Sketch;
  /** An entry without its colon, or an item without its dash. */
  readonly isBare?: boolean;
}

const SPACE = /\s*/y;
/** Space, comments, and a template's actions at the end of a line. */
const BLANK = /(?:\s+|#.*|\{[{%].*[%}]\}(?=[ \t]*$))*/my;
const REST_OF_LINE = /.*/y;
const DASH = /-(?=\s|$)/y;
const COLON = /[ \t]*:/y;
const ANCHOR_OR_TAG = /[&!][^\s,\]}]*/y;
const KEY =
  /(?:"(?:[^"\\\r\n]|\\.)*"|'(?:[^'\r\n]|'')*'|[^\s[{"'|>](?:(?! #).){0,1000}?)(?=[ \t]*:(?:\s|$))/y;
const QUOTED = /"[^"\\]*(?:\\.[^"\\]*)*"|'[^']*(?:''[^']*)*'/sy;
const PLAIN = /\S+(?:[ \t]+[^\s#]\S*)*/y;
const PLAIN_IN_FLOW = /(?:[^\s,[\]{}:]+|:(?![\s,[\]{}]|$)|[ \t]+(?=[^\s#,[\]{}:]))+/y;

/** One document of a text. One whose aliases are beyond the limits is empty, as no reader takes it. */
export function sketch(text: string, { start, end }: Span): Sketch {
  const sketcher = new Sketcher(text.slice(start, end), start);
  const root = sketcher.block(-1, 0, false);
  return sketcher.isRefused
    ? { start, end: start, style: 'plain', value: null, children: [] }
    : root;
}

class Sketcher {
  isRefused = false;
  #at = 0;
  #lineStart = 0;
  /** Where the first token of the current line is. */
  #indentEnd = 0;
  readonly #anchors = new Map<string, unknown>();
  readonly #aliases: AliasBudget;

  constructor(
    private readonly text: string,
    private readonly offset: number,
  ) {
    this.#aliases = new AliasBudget().startDocument(text.length);
  }

  /** The value after a key or a dash, which is at the column `parent`. */
  block(parent: number, depth: number, isOfKey: boolean): Sketch {
    const hasEnded = () =>
      this.#isOutside(parent) && !(isOfKey && this.#column === parent && this.#sees(DASH));
    return this.#anchored(hasEnded, () => {
      if (depth > MAX_DEPTH) return this.#scalar(REST_OF_LINE, parent);
      if (this.#startsLine || !isOfKey) {
        if (this.#sees(DASH)) return this.#list(parent, depth + 1);
        if (this.#sees(KEY) || this.#isBareKey()) return this.#map(depth + 1);
      }
      if (this.#isAt('[{')) return this.#flow(parent, depth + 1);
      if (this.#isAt('|>')) return this.#lines(parent);
      return this.#isAt('"\'*') ? this.#scalar(PLAIN, parent) : this.#folded(parent);
    });
  }

  /** Asks about what comes after any blanks. */
  #nextIs(holds: () => boolean): boolean {
    this.#skip();
    return holds();
  }

  #anchored(hasEnded: () => boolean, read: () => Sketch): Sketch {
    const empty = this.#empty();
    let anchor: string | undefined;
    while (this.#nextIs(() => !hasEnded() && this.#isAt('&!'))) {
      const property = this.#take(ANCHOR_OR_TAG);
      if (property.startsWith('&')) anchor = property.slice(1);
    }
    const node = hasEnded() ? empty : read();
    if (anchor) this.#anchors.set(anchor, node.value);
    return node;
  }

  #map(depth: number): Sketch {
    const [column, entries] = [this.#column, [] as Sketch[]];
    do {
      const key = this.#scalar(this.#sees(KEY) ? KEY : PLAIN, column);
      const isBare = !this.#take(COLON);
      entries.push(entryOf(key, isBare ? this.#empty() : this.block(column, depth, true), isBare));
    } while (this.#continuesAt(column));
    return mapOf(entries, 'block');
  }

  #list(parent: number, depth: number): Sketch {
    const [column, start, items] = [this.#column, this.offset + this.#at, [] as Sketch[]];
    do {
      items.push(
        this.#take(DASH)
          ? this.block(column, depth, false)
          : { ...this.#scalar(PLAIN, column), isBare: true },
      );
    } while (this.#continuesAt(column) && (column > parent || this.#sees(DASH)));
    return { ...listOf(items, 'block'), start };
  }

  /** Passes over what belongs nowhere, up to the next line that is not further in. */
  #continuesAt(column: number): boolean {
    while (this.#nextIs(() => !this.#isOutside(column))) this.#take(REST_OF_LINE);
    return this.#at < this.text.length && this.#column === column;
  }

  /** A word on a line of its own, above a key that starts at the same column. */
  #isBareKey(): boolean {
    if (this.#isAt('[{|>')) return false;
    const [column, restore] = [this.#column, this.#mark()];
    this.#take(REST_OF_LINE);
    this.#skip();
    const isKey = this.#column === column && !this.#sees(DASH) && this.#sees(KEY);
    restore();
    return isKey;
  }

  #flow(parent: number, depth: number): Sketch {
    const [isMap, start, children] = [this.#isAt('{'), this.offset + this.#at++, [] as Sketch[]];
    // Without its closing bracket, it ends where the lines around it go on.
    const isLeftOpen = () =>
      this.#isOutside(parent) &&
      (this.#at >= this.text.length || this.#sees(DASH) || this.#sees(KEY));
    const next = () =>
      this.#anchored(
        () => isLeftOpen() || this.#isAt(',]}'),
        () =>
          this.#isAt('[{') && depth <= MAX_DEPTH
            ? this.#flow(parent, depth + 1)
            : this.#scalar(this.#isAt('[{') ? REST_OF_LINE : PLAIN_IN_FLOW, -1),
      );
    while (this.#nextIs(() => !isLeftOpen() && !this.#isAt(']}'))) {
      if (this.#take(/,/y)) continue;
      const first = next();
      const entry = this.#take(COLON) ? { ...next(), key: first } : undefined;
      if (isMap) children.push(entry ?? { ...this.#empty(), key: first, isBare: true });
      else children.push(entry ? mapOf([entry], 'flow') : first);
    }
    const end = this.#isAt(']}') ? this.offset + ++this.#at : (children.at(-1)?.end ?? start + 1);
    return { ...(isMap ? mapOf : listOf)(children, 'flow'), start, end };
  }

  /** A quoted scalar, an alias, or else what `plain` matches. */
  #scalar(plain: RegExp, parent: number): Sketch {
    const start = this.#at;
    if (this.#isAt('"\'')) {
      const quoted = this.#take(QUOTED);
      const lines = quoted.includes('\n') ? (quoted.match(/\n *(?=\S)/g) ?? []) : [];
      if (quoted && lines.every(({ length }) => length - 1 > parent))
        return this.#leaf(start, 'quoted', unquote(quoted));
      this.#at = start;
      return this.#leaf(start, 'quoted', this.#take(PLAIN).slice(1));
    }
    const written = this.#take(plain);
    return written.startsWith('*')
      ? this.#leaf(start, 'alias', this.#aliased(written.slice(1)))
      : this.#leaf(start, 'plain', resolvePlain(written));
  }

  #aliased(anchor: string): unknown {
    const value = this.#anchors.get(anchor);
    this.isRefused ||= !this.#aliases.affords(value);
    return this.isRefused ? undefined : value;
  }

  /** A plain scalar, which may go on in the lines below. */
  #folded(parent: number): Sketch {
    const first = this.#scalar(PLAIN, parent);
    const more = this.#linesWithin(parent, BLANK, PLAIN);
    if (more.length === 0) return first;
    return this.#leaf(first.start - this.offset, 'text', [first.value, ...more].join(' '));
  }

  #lines(parent: number): Sketch {
    const start = this.#at;
    const joint = this.#take(REST_OF_LINE).startsWith('>') ? ' ' : '\n';
    return this.#leaf(start, 'text', this.#linesWithin(parent, SPACE, REST_OF_LINE).join(joint));
  }

  #linesWithin(parent: number, between: RegExp, line: RegExp): string[] {
    for (const lines: string[] = []; ; lines.push(this.#take(line))) {
      const restore = this.#mark();
      this.#skip(between);
      if (!this.#isOutside(parent)) continue;
      restore();
      return lines;
    }
  }

  #leaf(start: number, style: Sketch['style'], value: unknown): Sketch {
    return { start: this.offset + start, end: this.offset + this.#at, style, value, children: [] };
  }

  #empty(): Sketch {
    return this.#leaf(this.#at, 'plain', null);
  }

  get #column(): number {
    return this.#at - this.#lineStart;
  }

  get #startsLine(): boolean {
    return this.#at === this.#indentEnd;
  }

  #isOutside(column: number): boolean {
    return this.#at >= this.text.length || (this.#startsLine && this.#column <= column);
  }

  #isAt(characters: string): boolean {
    return this.#at < this.text.length && characters.includes(this.text.charAt(this.#at));
  }

  #sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.#at;
    return pattern.test(this.text);
  }

  #take(pattern: RegExp): string {
    return this.#sees(pattern) ? this.text.slice(this.#at, (this.#at = pattern.lastIndex)) : '';
  }

  #skip(blank = BLANK): void {
    const [{ text }, from] = [this, this.#at];
    if (!mayStartBlank(text.charCodeAt(from)) || !this.#sees(blank)) return;
    this.#at = blank.lastIndex;
    for (let start = this.#at; start > from; start--) {
      if (text[start - 1] !== '\n' && text[start - 1] !== '\r') continue;
      this.#lineStart = start;
      this.#indentEnd = this.#at;
      return;
    }
  }

  /** Gives the way back to the current place. */
  #mark(): () => void {
    const marked = [this.#at, this.#lineStart, this.#indentEnd] as const;
    return () => ([this.#at, this.#lineStart, this.#indentEnd] = marked);
  }
}

/** Spares most tokens a pattern. Beyond ASCII there are more kinds of space. */
function mayStartBlank(code: number): boolean {
  return code <= 0x20 || code === 0x23 || code >= 0x7b;
}

/** The key of a map's entry. */
export function keyNameOf({ key }: Sketch): string {
  // A map or a list as a key is a template's placeholder, and has no name.
  return key?.children.length === 0 && key.style !== 'alias' ? String(key.value) : '';
}

/** Spreading the node instead would take a third of a sketch's time. */
function entryOf(
  key: Sketch,
  { start, end, style, value, children }: Sketch,
  isBare: boolean,
): Sketch {
  return { start, end, style, value, children, key, isBare };
}

function mapOf(entries: readonly Sketch[], style: 'block' | 'flow'): Sketch {
  const value: Record<string, unknown> = {};
  for (const entry of entries) {
    const key = keyNameOf(entry);
    if (key !== '<<') setField(value, key, entry.value);
    else
      for (const merged of [entry.value].flat().filter(isRecord))
        for (const [name, field] of Object.entries(merged)) setField(value, name, field);
  }
  const [start, end] = [entries[0]?.key?.start ?? 0, entries.at(-1)?.end ?? 0];
  return { start, end, style, value, children: entries };
}

/** `Object.fromEntries` would take a quarter of a sketch's time. */
function setField(map: Record<string, unknown>, key: string, value: unknown): void {
  if (key !== '__proto__') map[key] = value;
  else Object.defineProperty(map, key, { value, enumerable: true, configurable: true });
}

function listOf(items: readonly Sketch[], style: 'block' | 'flow'): Sketch {
  const [start, end] = [items[0]?.start ?? 0, items.at(-1)?.end ?? 0];
  return { start, end, style, value: items.map(({ value }) => value), children: items };
}

function unquote(quoted: string): string {
  const inside = quoted.slice(1, -1);
  if (quoted.startsWith("'")) return inside.replaceAll("''", "'");
  return inside.replace(/\\(["\\n])/g, (_, escaped: string) => (escaped === 'n' ? '\n' : escaped));
}
