import { CST, Lexer } from 'yaml';

type Step = (this: Internals) => Generator<string, unknown>;

/** The parts of `yaml`'s lexer that it does not declare. The conformance tests depend on each. */
interface Internals {
  indentNext: number;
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

/** kubectl lets brackets and quotes go on at any indentation, where the standard does not. */
class LenientLexer extends Lexer {}
const internals = LenientLexer.prototype as unknown as Internals;
internals.parseFlowCollection = atAnyIndent(internals.parseFlowCollection);
internals.parseQuotedScalar = atAnyIndent(internals.parseQuotedScalar);

export function* lex(text: string): Generator<string> {
  let previous = '';
  for (const lexeme of new LenientLexer().lex(text)) {
    if (lexeme.startsWith('"') && previous !== CST.SCALAR && lexeme.includes("\\'")) {
      // kubectl also knows the escape \'. Spaces make up the length, so that offsets stay true.
      const standard = lexeme.replace(/\\./gs, (escape) => (escape === "\\'" ? "'" : escape));
      yield standard;
      if (standard !== lexeme) yield ' '.repeat(lexeme.length - standard.length);
    } else {
      yield lexeme;
    }
    previous = lexeme;
  }
}
