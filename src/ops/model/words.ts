/** `1 pod`, `1,200 pods` */
export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${amount.toLocaleString('en-US')} ${amount === 1 ? singular : plural}`;
}

/** `a, b, c and 4 more` */
export function listSome(items: readonly string[], most = 5): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

export function describeImmutable(fields: readonly string[]): string {
  return `${listSome(fields)} ${fields.length === 1 ? 'is' : 'are'} immutable`;
}

const AGE_UNITS = [
  ['y', 365 * 86_400],
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
] as const;

/** How long ago, in the largest unit that gives 2 or more: `90s`, `5m`, `47h`, `3d`. */
export function age(timestamp: string, now = Date.now()): string {
  const seconds = Math.max(0, (now - Date.parse(timestamp)) / 1000);
  const [unit, size] = AGE_UNITS.find(([, size]) => seconds >= 2 * size) ?? ['s', 1];
  return `${Math.floor(seconds / size)}${unit}`;
}

/** The start of a text that is longer than `most`, with an ellipsis. */
export function shorten(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most)}…` : text;
}

/** For a name, whose last five letters are what tells generated ones apart. */
export function shortenMiddle(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most - 6)}…${text.slice(-5)}` : text;
}

/** Lines of at most `width`. A longer word, such as a URL, gets a line of its own and stays whole. */
export function wrapWords(text: string, width: number): string[] {
  return text.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S+`, 'g')) ?? [];
}

/** `2026-01-02 15:04:05.123`, in the reader's own zone. */
export function localTime(time: number): string {
  const shifted = time - new Date(time).getTimezoneOffset() * 60_000;
  return new Date(shifted).toISOString().slice(0, -1).replace('T', ' ');
}

export const TIMELINE_CAVEAT =
  'Events are kept for about an hour. A field manager names a tool, not a person, and only its last write is recorded.';
