import { CST, Lexer } from 'yaml';

type Step = (this: Internals) => Generator<string, unknown>;

/** The parts of `yaml`'s lexer that it does not declare. The conformance tests depend on each. */
interface Internals {
  indentNext: number;
  flowLevel: number;
  peek(length: number): string;
  charAt: (this: Internals, ahead: number) => string;
  pushIndicators: Step;
  parseFlowCollection: Step;
  parseQuotedScalar: Step;
}

function atAnyIndent(step: Step): Step {
  return function* () {
    const { indentNext } = this;
    this.indentNext = 0;
    const next = yield* step.call(this);
    this.indentNext = indentNext;
    return next;
  };
}

/** Made on first use, so that activation does not load `yaml`. */
let LenientLexer: typeof Lexer | undefined;

function defineLenientLexer(): typeof Lexer {
  const Lenient = class extends Lexer {};
  const internals = Lenient.prototype as unknown as Internals;
  const { charAt, pushIndicators } = internals;
  // kubectl lets brackets and quotes go on at any indentation, where the standard does not.
  internals.parseFlowCollection = atAnyIndent(internals.parseFlowCollection);
  internals.parseQuotedScalar = atAnyIndent(internals.parseQuotedScalar);
  // In `[cat, -]` the dash is text, as it would be before a letter.
  internals.charAt = function (ahead) {
    const isText = ahead === 1 && this.flowLevel > 0 && /^-[,\]}]/.test(this.peek(2));
    return isText ? 'a' : charAt.call(this, ahead);
  };
  // In `[a:, b]` the comma still ends the item.
  internals.pushIndicators = function* () {
    return this.flowLevel > 0 && this.peek(2) === ':,' ? 0 : yield* pushIndicators.call(this);
  };
  return Lenient;
}

/** The lexemes of a text, cut as kubectl cuts them where it departs from the standard. */
export function* lex(text: string): Generator<string> {
  LenientLexer ??= defineLenientLexer();
  const textless: string[] = [CST.DOCUMENT, CST.FLOW_END, CST.SCALAR];
  let [previous, end, colonTaken] = ['', 0, false];
  for (const lexeme of new LenientLexer().lex(text)) {
    if (!textless.includes(lexeme)) end += lexeme.length;
    if (colonTaken) {
      colonTaken = false;
    } else if (previous === CST.SCALAR) {
      colonTaken = /^:[,\]}]/.test(text.slice(end, end + 2));
      yield colonTaken ? `${lexeme}:` : lexeme;
    } else if (lexeme.startsWith('*') && lexeme.endsWith(':')) {
      yield* [lexeme.slice(0, -1), ':'];
    } else if (lexeme.startsWith('"') && lexeme.includes("\\'")) {
      yield* withoutEscapedApostrophes(lexeme);
    } else {
      yield lexeme;
    }
    previous = lexeme;
  }
}

/** Spaces make up the length, so that offsets stay true. */
function withoutEscapedApostrophes(quoted: string): string[] {
  const standard = quoted.replace(/\\./gs, (escape) => (escape === "\\'" ? "'" : escape));
  return standard === quoted ? [quoted] : [standard, ' '.repeat(quoted.length - standard.length)];
}
