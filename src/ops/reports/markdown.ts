// Writes Markdown in which text from a cluster cannot become a link, an image, HTML or a heading.
import { codeLine, oneLine } from './text';

/** A word that a chat or an issue tracker would make a link or a mention of, or that holds a mask. */
const ACTIVE = /:\/\/|www\.|@|#\d|\*\*\*/i;
/** The characters that a code span in a table cannot hold end a word. */
const WORD_OR_SIGN = /[^\s`|\\]+|[`|\\]/g;
const MARKUP = /[\\`*[\]<>|~&#$]|(?<![a-z\d])_|_(?![a-z\d])/gi;
const LIST_MARK = /(?<=^\d+)[.)](?= |$)|^[-+=]/;

/** One line that reads as it was written. */
export function inline(text: string): string {
  return oneLine(text)
    .replace(WORD_OR_SIGN, (word) =>
      ACTIVE.test(word) ? `\`${word}\`` : word.replace(MARKUP, '\\$&'),
    )
    .replace(LIST_MARK, '\\$&');
}

/** Its fence is longer than any that the lines hold. */
export function codeBlock(lines: readonly string[]): string[] {
  if (lines.length === 0) return [];
  const text = lines
    .flatMap((line) => line.split('\n'))
    .map(codeLine)
    .join('\n');
  const longest = text.match(/`+/g)?.reduce((most, run) => Math.max(most, run.length), 2) ?? 2;
  const fence = '`'.repeat(longest + 1);
  return [`${fence}text\n${text}\n${fence}`];
}

export function markdownTable(
  columns: readonly string[],
  rows: readonly (readonly string[])[],
): string[] {
  if (rows.length === 0) return [];
  const lines = [columns, columns.map(() => '---'), ...rows.map((row) => row.map(inline))];
  return [lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')];
}

/** Nothing, if there are no blocks. */
export function headed(title: string, blocks: readonly string[]): string[] {
  return blocks.length === 0 ? [] : [`## ${title}`, ...blocks];
}
