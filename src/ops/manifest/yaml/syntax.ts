import { Composer, Parser, type CST, type ParsedNode, type YAMLError } from 'yaml';
import { MAX_DEPTH, pastingFault, TOO_DEEP } from '../../model';
import { invalidAt, locationAt, type Source, type Span } from '../source';
import { lex } from './lexer';

/** One document of a source. Offsets in its syntax tree count from `start`. */
export interface DocumentText extends Span {
  readonly source: Source;
}

interface Syntax {
  readonly root: ParsedNode | null;
  /** Where text starts that follows an end marker (`...`). kubectl does not read it. */
  readonly ignoredFrom?: number;
}

/** Scalars stay text here: `scalars.ts` gives them their meaning. `yaml`'s key check is quadratic. */
const OPTIONS = { schema: 'failsafe', uniqueKeys: false, resolveKnownTags: false } as const;

/** A syntax tree takes some hundred bytes for each, so many more would exhaust the memory. */
const MOST_TOKENS = 5_000_000;

const FORBIDDEN_CHARACTER = /[^\t\n\r\x20-\x7e\x85\xa0-\ufffd]/;

export function documentTextOf({ source, start, end }: DocumentText): string {
  return source.text.slice(start, end);
}

export function warningIn({ source, start }: DocumentText, offset: number, message: string) {
  return { message, location: locationAt(source, start + offset) };
}

export function invalidIn(document: DocumentText, offset: number, reason: string, hint?: string) {
  const at = Math.min(document.start + offset, document.end);
  return invalidAt(locationAt(document.source, at), reason, hint);
}

export function tooDeep(document: DocumentText, offset: number) {
  return invalidIn(document, offset, TOO_DEEP);
}

export function refuseControlCharacters(document: DocumentText): void {
  const match = FORBIDDEN_CHARACTER.exec(documentTextOf(document));
  if (!match) return;
  const code = match[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
  throw invalidIn(
    document,
    match.index,
    `The control character U+${code} is not allowed.`,
    'Save the file as UTF-8, or write the character as an escape in double quotes.',
  );
}

export function parseSyntax(document: DocumentText, mostTokens = MOST_TOKENS): Syntax {
  const [first, second] = new Composer(OPTIONS).compose(tokensOf(document, mostTokens));
  const error = first?.errors.find((each) => !isTolerated(each));
  if (error)
    throw invalidIn(
      document,
      error.pos[0],
      pastingFault(documentTextOf(document), error.pos[0]) ?? explain(error),
    );
  return { root: first?.contents ?? null, ignoredFrom: second?.contents?.range[0] };
}

function* tokensOf(document: DocumentText, mostTokens: number): Generator<CST.Token> {
  const lines = documentTextOf(document).replace(/\r(?!\n)/g, '\n');
  // kubectl ends the last line, which shows in a block scalar at the end of a file.
  const text = lines.endsWith('\n') ? lines : `${lines}\n`;
  if (hasMoreTokens(text, mostTokens)) {
    const reason = `The document has more than the limit of ${mostTokens.toLocaleString('en')} tokens.`;
    throw invalidIn(document, 0, reason, 'Split it with ---, or use JSON.');
  }
  const parser = new Parser();
  for (const lexeme of lex(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > MAX_DEPTH + 2) throw tooDeep(document, parser.offset - 1);
  }
  yield* parser.end();
}

/** Counting is far cheaper than building the tree. No character gives more than three tokens. */
function hasMoreTokens(text: string, most: number): boolean {
  if (text.length * 3 < most) return false;
  const lexemes = lex(text);
  for (let counted = 0; counted <= most; counted++) if (lexemes.next().done) return false;
  return true;
}

function isTolerated({ message }: YAMLError): boolean {
  return message.startsWith('Comments must be separated');
}

function explain({ code, message }: YAMLError): string {
  switch (code) {
    case 'BLOCK_AS_IMPLICIT_KEY':
      return 'A key cannot start here. Check the indentation, or quote a value that contains ": ".';
    case 'MULTILINE_IMPLICIT_KEY':
      return 'A key must fit on one line. Check the indentation, and that a colon and a space follow the key.';
    default:
      // What follows a colon is a quote from the text, which may be a Secret's value.
      return `${message.replace(/(?<=\w): .*/s, '')}.`;
  }
}
