import { refuseIfTooLong, visiting } from '../limits';
import { readsAsText } from './load-yaml';
import { escapeCode, floatText, reprOf } from './text';
import { isDict, isNumeric, sortedBy, type Dict, type PythonValue } from './values';

/**
 * PyYAML's `dump` over libyaml, to the character. Its output often ends up as text in a ConfigMap,
 * where any other layout would be drift from what Ansible or Salt applied.
 */

interface YamlLayout {
  /** Whether collections are written in brackets. With null, those that hold only scalars are. */
  readonly flow: boolean | null;
  readonly indent: number;
  readonly width: number;
  readonly sortKeys: boolean;
  readonly explicitStart: boolean;
}

const UNPRINTABLE = /[^\n\x20-\x7e\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/u;
const NOT_PLAIN = /^(?:[ #,[\]{}&*!|>'"%@`]|[-?](?: |$)|---|\.\.\.)|:(?: |$)| #| $|\n/;
const NOT_PLAIN_IN_FLOW = /[,?:[\]{}]/;
const DATE_OR_OPERATOR =
  /^(?:<<|=|\d{4}-\d\d-\d\d|\d{4}-\d\d?-\d\d?(?:[Tt]| +)\d\d?:\d\d:\d\d(?:\.\d*)?(?: *(?:Z|[-+]\d\d?(?::\d\d)?))?|[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*)$/;
const ESCAPED = '\0\x07\b\t\n\v\f\r\x1b"\\\x85\u2028\u2029';
const ESCAPE_LETTERS = '0abtnvfre"\\NLP';
const LONGEST_SIMPLE_KEY = 128;

export function dumpYaml(value: PythonValue, layout: YamlLayout): string {
  return new Writer(layout).document(value);
}

const isCollection = (value: PythonValue) => Array.isArray(value) || isDict(value);
const isSimpleKey = (key: PythonValue) =>
  typeof key !== 'string' || (!key.includes('\n') && Buffer.byteLength(key) <= LONGEST_SIMPLE_KEY);

class Writer {
  readonly #layout: YamlLayout;
  #text = '';
  #column = 0;
  /** Whether the line holds nothing yet but indentation, and the dashes that count as such. */
  #inMargin = true;
  #spaced = true;

  constructor(layout: YamlLayout) {
    this.#layout = layout;
  }

  document(value: PythonValue): string {
    if (this.#layout.explicitStart) this.#word('---');
    this.#node(value, undefined, false);
    return `${this.#text}\n`;
  }

  /** `outer` is the indentation of the collection that holds the value. */
  #node(value: PythonValue, outer: number | undefined, inFlow: boolean, inMapping = false): void {
    visiting();
    const { flow, indent, sortKeys } = this.#layout;
    const deeper = (outer ?? 0) + indent;
    if (!isCollection(value)) {
      this.#scalar(value, inFlow, deeper);
      return;
    }
    const entries: [key: PythonValue | undefined, item: PythonValue][] = Array.isArray(value)
      ? value.map((item) => [undefined, item])
      : entriesInOrder(value, sortKeys);
    const flat = flow ?? !entries.some(([, item]) => isCollection(item));
    if (inFlow || flat || entries.length === 0) {
      this.#word(isDict(value) ? '{' : '[');
      this.#spaced = true;
      entries.forEach(([key, item], index) => {
        if (index > 0) this.#write(',');
        if (this.#column > this.#layout.width) this.#startLine(deeper);
        if (key !== undefined) this.#key(key, deeper, true);
        this.#node(item, deeper, true);
      });
      this.#write(isDict(value) ? '}' : ']');
      return;
    }
    const besideKey = Array.isArray(value) && inMapping && !this.#inMargin;
    const margin = outer === undefined || besideKey ? (outer ?? 0) : deeper;
    for (const [key, item] of entries) {
      this.#startLine(margin);
      if (key === undefined) this.#marker('-');
      else this.#key(key, margin, false);
      this.#node(item, margin, false, key !== undefined);
    }
  }

  #key(key: PythonValue, margin: number, inFlow: boolean): void {
    if (isSimpleKey(key)) {
      this.#scalar(key, inFlow);
      this.#write(':');
      return;
    }
    this.#marker('?');
    this.#node(key, margin, inFlow);
    if (!inFlow || this.#column > this.#layout.width) this.#startLine(margin);
    this.#marker(':');
  }

  /** Without a `margin` to go on at, it stays on one line. */
  #scalar(value: PythonValue, inFlow: boolean, margin?: number): void {
    if (typeof value !== 'string') {
      this.#word(plainText(value));
      return;
    }
    if (UNPRINTABLE.test(value) || / \n|\n /.test(value)) {
      const escaped = value.replace(new RegExp(`["\\\\\\n]|${UNPRINTABLE.source}`, 'gu'), escape);
      this.#folded(escaped, '"', margin);
      return;
    }
    const quoted =
      !readsAsText(value) ||
      DATE_OR_OPERATOR.test(value) ||
      NOT_PLAIN.test(value) ||
      (inFlow && NOT_PLAIN_IN_FLOW.test(value));
    this.#folded(quoted ? value.replaceAll("'", "''") : value, quoted ? "'" : '', margin);
  }

  /** Past the width, a space between words becomes a line break. */
  #folded(text: string, quote: string, margin?: number): void {
    this.#word(quote);
    for (const { 0: piece, index } of text.matchAll(/ +|\n+|[^ \n]+/g)) {
      const mayFold =
        piece.startsWith(' ') &&
        (piece.length === 1 || quote === '"') &&
        index > 0 &&
        index < text.length - 1;
      if (piece.startsWith('\n')) {
        this.#text += piece;
        this.#startLine(margin ?? 0);
      } else if (mayFold && margin !== undefined && this.#column > this.#layout.width) {
        this.#startLine(margin);
        this.#write(piece.length > 1 ? `\\${piece.slice(1)}` : '');
      } else {
        this.#write(piece);
      }
    }
    this.#write(quote);
  }

  #startLine(margin: number): void {
    const fits = this.#column < margin || (this.#column === margin && this.#spaced);
    if (!this.#inMargin || !fits) [this.#text, this.#column] = [`${this.#text}\n`, 0];
    this.#write(' '.repeat(margin - this.#column));
    this.#inMargin = this.#spaced = true;
  }

  #marker(marker: string): void {
    const inMargin = this.#inMargin;
    this.#word(marker);
    this.#inMargin = inMargin;
  }

  #word(text: string): void {
    this.#write(this.#spaced ? text : ` ${text}`);
  }

  #write(text: string): void {
    this.#text += text;
    refuseIfTooLong(this.#text.length, 'text');
    this.#column += text.length;
    this.#inMargin = this.#spaced = false;
  }
}

/** Keys of mixed types have no order, and stay as they are. */
function entriesInOrder(dict: Dict, sortKeys: boolean): [PythonValue, PythonValue][] {
  const keys = [...dict.keys()];
  const alike = keys.every(isNumeric) || keys.every((key) => typeof key === 'string');
  return sortKeys && alike ? sortedBy(dict, ([key]) => key) : [...dict];
}

function escape(character: string): string {
  const letter = ESCAPE_LETTERS[ESCAPED.indexOf(character)];
  return letter ? `\\${letter}` : escapeCode(character, (hex) => hex.toUpperCase());
}

function plainText(value: PythonValue): string {
  if (typeof value !== 'number') return value === null ? 'null' : reprOf(value).toLowerCase();
  return floatText(value)
    .replace(/^(-?\d+)e/, '$1.0e')
    .replace(/inf|nan/, '.$&');
}
