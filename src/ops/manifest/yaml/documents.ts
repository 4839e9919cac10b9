import { AliasBudget, hasCode, type OpsError } from '../../model';
import { refuseIfTooLarge, type Source, type SourceWarning } from '../source';
import { Evaluator } from './evaluate';
import { readJsonStream } from './json-stream';
import { readOrdinary } from './ordinary';
import {
  invalidIn,
  parseSyntax,
  refuseControlCharacters,
  documentTextOf,
  warningIn,
  type DocumentText,
} from './syntax';

export type ReadDocument = { readonly document: DocumentText } & (
  | { readonly value: unknown; readonly warnings: readonly SourceWarning[] }
  | { readonly error: OpsError }
);

/** kubectl cuts a file at these lines before it parses anything. */
const SEPARATOR = /---(?<=(?:^\uFEFF?|[\r\n])---)([^\r\n]*)(?:\r\n?|\n)?/g;

/** The documents of a YAML or JSON text that are not empty, each read as kubectl reads it. */
export function* readDocuments(source: Source): Generator<ReadDocument> {
  const { text } = source;
  refuseIfTooLarge(text.length, source.file);
  const aliases = new AliasBudget();
  let start = text.startsWith('\uFEFF') ? 1 : 0;

  const json = readJsonStream(text, start);
  if (json) {
    for (const { value, hasDuplicates, ...span } of json) {
      const document = { source, ...span };
      // Only the slower reader can say where the duplicates are.
      if (hasDuplicates) yield* readYaml(document, aliases);
      else yield { document, value, warnings: lostCharacters(document) };
    }
    return;
  }

  for (const { index, 0: line, 1: rest = '' } of text.matchAll(SEPARATOR)) {
    yield* readYaml({ source, start, end: index }, aliases);
    start = index + line.length;
    if (/^\s*(?:#|$)/.test(rest)) continue;
    const document = { source, start: index, end: start };
    yield { document, error: invalidIn(document, 3, 'Only a comment may follow --- on its line.') };
  }
  yield* readYaml({ source, start, end: text.length }, aliases);
}

/** In characters, without reading any. */
export function longestDocument(text: string): number {
  let [longest, start] = [0, 0];
  for (const { index } of text.matchAll(SEPARATOR))
    [longest, start] = [Math.max(longest, index - start), index];
  return Math.max(longest, text.length - start);
}

function* readYaml(document: DocumentText, aliases: AliasBudget): Generator<ReadDocument> {
  if (document.start === document.end) return;
  try {
    refuseControlCharacters(document);
    const ordinary = readOrdinary(documentTextOf(document));
    if (ordinary) {
      yield { document, value: ordinary, warnings: lostCharacters(document) };
      return;
    }
    const { root, ignoredFrom } = parseSyntax(document);
    const evaluator = new Evaluator(document, aliases.startDocument(document.end - document.start));
    const value = evaluator.value(root);
    const warnings = [...lostCharacters(document), ...evaluator.warnings];
    if (ignoredFrom !== undefined) {
      const message =
        'This is ignored, because it follows "..." with no "---" to start a document.';
      warnings.push(warningIn(document, ignoredFrom, message));
    }
    if (value !== null) yield { document, value, warnings };
  } catch (error) {
    if (!hasCode(error, 'InvalidManifest')) throw error;
    yield { document, error };
  }
}

function lostCharacters(document: DocumentText): SourceWarning[] {
  const offset = documentTextOf(document).indexOf('\uFFFD');
  const message =
    'A character here is not valid UTF-8 and reads as U+FFFD. Save the file as UTF-8.';
  return offset < 0 ? [] : [warningIn(document, offset, message)];
}

/** The one value of a YAML or JSON text, of any shape. An empty text gives null. */
export function parseValue(text: string, file?: string): unknown {
  return onlyValue(readDocuments({ text, file }));
}

export function onlyValue([first, second]: Iterable<ReadDocument>): unknown {
  if (first && 'error' in first) throw first.error;
  if (second)
    throw invalidIn(second.document, 0, 'Expected one document, but another starts here.');
  return first ? first.value : null;
}
