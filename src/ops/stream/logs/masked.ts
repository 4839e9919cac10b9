import type { Cluster } from '../../cluster';
import { maskText, type Ref } from '../../model';
import { readLog } from './read';

/** More than the lines of any private key. */
const LINES_BEFORE = 200;

/** A part of a log may start within a credential or after its name, so the lines before it are read too. */
export async function readMaskedLog(
  cluster: Cluster,
  ref: Ref,
  options: Parameters<typeof readLog>[2],
  signal: AbortSignal,
): Promise<{ text: string; isMasked: boolean }> {
  const log = await readLog(cluster, ref, options, signal);
  let preceding = '';
  if (log && (options.tailLines ?? options.sinceSeconds) !== undefined) {
    const tailLines = log.split('\n').length + LINES_BEFORE;
    const wider = await readLog(
      cluster,
      ref,
      { ...options, sinceSeconds: undefined, tailLines },
      signal,
    );
    preceding = wider.slice(0, Math.max(0, wider.lastIndexOf(log)));
  }
  const text = maskText(log, preceding);
  return { text, isMasked: text !== log };
}
