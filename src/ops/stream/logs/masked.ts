import { secretsOfPod } from '../../around';
import type { Cluster } from '../../cluster';
import { hiderOf, maskText, type Ref } from '../../model';
import { readLog } from './read';

/** More than the lines of any private key. */
const LINES_BEFORE = 200;
/** The search for values needs memory for each character. An agent is given far fewer. */
const MOST_CHARACTERS = 200_000;

interface MaskedLog {
  readonly text: string;
  readonly isMasked: boolean;
  /** Only its end is given. */
  readonly isCut: boolean;
  /** Not all of the pod's Secrets could be read, so a bare value of one may be left. */
  readonly lacksSecrets: boolean;
}

/**
 * A pod's log without its secrets. A part of a log may start within a credential or after its name,
 * so the lines before it are read too.
 */
export async function readMaskedLog(
  cluster: Cluster,
  ref: Ref,
  options: Parameters<typeof readLog>[2],
  signal: AbortSignal,
): Promise<MaskedLog> {
  const [log, { values, isComplete }] = await Promise.all([
    readLog(cluster, ref, options, signal),
    secretsOfPod(cluster, ref, signal),
  ]);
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
  const masked = maskText(log, preceding);
  const end = masked.slice(-MOST_CHARACTERS);
  const text = hiderOf(values, [end])(end);
  const isMasked = masked !== log || text !== end;
  return { text, isMasked, isCut: end !== masked, lacksSecrets: !isComplete };
}
