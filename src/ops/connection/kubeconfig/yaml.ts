import { Composer, isScalar, Lexer, Parser, visit, type Document } from 'yaml';
import {
  AliasBudget,
  checkYamlLimits,
  MAX_DEPTH,
  OpsError,
  pastingFault,
  timeSlicer,
  TOO_DEEP,
} from '../../model';
import { invalidConfig } from '../profile';

/** The first document of a kubeconfig. Errors give a place, and never a piece of the text. */
export async function parseYamlTree(
  content: string,
  name: string,
): Promise<Document.Parsed | undefined> {
  // kubectl takes a lone carriage return as a line end, and this parser does not.
  const text = content.replace(/\r(?!\n)/g, '\n');
  const refuse = (reason: string, offset: number) => {
    throw syntaxError(name, text.slice(0, offset), reason);
  };
  // One with hundreds of clusters would otherwise hold the editor up.
  const pause = timeSlicer();
  const parser = new Parser();
  const tokens = [];
  for (const lexeme of new Lexer().lex(text)) {
    tokens.push(...parser.next(lexeme));
    if (parser.stack.length > MAX_DEPTH + 2) refuse(TOO_DEEP, parser.offset - 1);
    await pause();
  }
  const composer = new Composer({ merge: true, uniqueKeys: false, logLevel: 'error' });
  const [document] = composer.compose([...tokens, ...parser.end()]);
  if (!document) return undefined;
  const [error] = document.errors;
  if (error) refuse(pastingFault(text, error.pos[0]) ?? error.message, error.pos[0]);
  await pause();
  checkYamlLimits(document.contents, new AliasBudget().startDocument(text.length), refuse);
  return document;
}

export async function parseYaml(content: string, name: string): Promise<unknown> {
  const document = await parseYamlTree(content, name);
  if (!document) return undefined;
  // A name such as 1.10 or a token of digits is kept as written. Only extensions hold other types.
  visit(document, {
    Pair: (_key, { key }) => (isScalar(key) && key.value === 'extension' ? visit.SKIP : undefined),
    Scalar(_key, node) {
      if (['number', 'boolean'].includes(typeof node.value)) node.value = node.source;
    },
  });
  try {
    return document.toJS({ maxAliasCount: -1 });
  } catch {
    throw invalidConfig(name, 'has a merge key << that is not given a map');
  }
}

function syntaxError(name: string, textBefore: string, message: string): OpsError {
  const line = textBefore.split('\n').length;
  const column = textBefore.length - textBefore.lastIndexOf('\n');
  // What follows a colon is quoted from the file, and may be a credential.
  const cause = message.replace(/: .*|\.$/s, '');
  return new OpsError(
    'InvalidConfig',
    `${name} does not parse at line ${line}, column ${column}: ${cause}.`,
  );
}
