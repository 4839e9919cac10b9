export const NO_BREAK_SPACE =
  'This line has a no-break space (U+00A0), which is not a space to YAML.';

/** What text from a web page or a chat brings along, and a YAML parser would call a bad key. */
export function pastingFault(text: string, offset: number): string | undefined {
  const [line = ''] = text.slice(offset).split('\n', 1);
  if (line.startsWith('```')) return 'This is a Markdown fence. Remove it.';
  if (line.startsWith('//')) return 'JSON has no comments, and those of YAML start with #.';
  return line.includes('\u00a0') ? NO_BREAK_SPACE : undefined;
}
