import { StringDecoder } from 'node:string_decoder';

export const LONGEST_LINE = 4 * 1024 * 1024;
const CUT_NOTICE = ' [the rest of this line was cut]';

/** Turns chunks of bytes into whole lines, and holds back the unfinished one. */
export class LineSplitter {
  readonly #decoder = new StringDecoder();
  #unfinished = '';

  get unfinished(): string {
    return this.#unfinished;
  }

  push(chunk: Buffer): string[] {
    const lines = this.#decoder.write(chunk).split('\n');
    lines[0] = this.#extended(lines[0] ?? '');
    this.#unfinished = lines.pop() ?? '';
    return lines;
  }

  #extended(more: string): string {
    if (this.#unfinished.length > LONGEST_LINE) return this.#unfinished;
    const line = this.#unfinished + more;
    return line.length > LONGEST_LINE ? line.slice(0, LONGEST_LINE) + CUT_NOTICE : line;
  }
}
