import { maskText } from '../../model';

/** A longer run of asterisks is a banner. */
const MASK = /(?<!\*)\*{3}(?!\*)/g;
const EMPHASIS = /(?<![\w*=:/])\*{3}[\p{L}\d](?:[^*]{0,200}[^\s*=:/])?\*{3}(?![\w*@])/gu;
const BANNER =
  /(?<=(?:^|(?<![=:] ?)["'(]|[#>]|\/\/|\\n|\becho)[ \t]{0,80})\*{3} (?=[\p{L}\d$])(?:[^*]{0,200}[^\s*=:] \*{3}(?!\*))?/gu;
const PROBE = 'kubeops0probe0';

/**
 * Whether a line has asterisks where a credential could have been. One that only its shape gave away
 * leaves no trace, so all count but those of an emphasis or a banner.
 */
export function hasMask(line: string): boolean {
  if (line.search(MASK) < 0) return false;
  if (line.replace(EMPHASIS, '').replace(BANNER, '').search(MASK) >= 0) return true;
  const probed = line.replace(MASK, PROBE);
  return maskText(probed).split(PROBE).length < probed.split(PROBE).length;
}
