/** Where a credential is in a text. The end is not part of it. */
export type SecretSpan = readonly [start: number, end: number];

/** What Kube Ops or the kubelet puts before a line of a log, as a pattern. */
export const LINE_PREFIX = String.raw`(?:Log: )?(?:\d{4}-\d\d-\d\dT[\d:.]{8,18}(?:Z|[+-]\d\d:\d\d) )?`;

/** The match of a sticky pattern at one place. */
export function matchAt(pattern: RegExp, text: string, index: number): string | undefined {
  pattern.lastIndex = index;
  return pattern.exec(text)?.[0];
}

/** Where a global pattern next matches, or else the end of the text. */
export function nextIndex(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.exec(text)?.index ?? text.length;
}

/** In order, with those that touch made one. */
export function mergeSpans(spans: SecretSpan[]): SecretSpan[] {
  const result: [number, number][] = [];
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    const last = result.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else if (end > start) result.push([start, end]);
  }
  return result;
}
