import { readFileSync, statSync } from 'node:fs';
import { decodeText } from '../model';

const LARGEST_BYTES = 64 * 1024;
/** The thread that asked receives them all at once. */
const MOST_BYTES = 16 * 2 ** 20;

/** It blocks, and so is for a thread of its own. What is large or cannot be read is left out. */
export function smallTextsOf(paths: readonly string[]): Map<string, string> {
  const texts = new Map<string, string>();
  let room = MOST_BYTES;
  for (const path of paths) {
    try {
      const stats = statSync(path);
      if (!stats.isFile() || stats.size > Math.min(LARGEST_BYTES, room)) continue;
      room -= stats.size;
      texts.set(path, decodeText(readFileSync(path)));
    } catch {
      // Whoever reads it singly says why it cannot be read.
    }
  }
  return texts;
}
