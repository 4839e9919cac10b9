import { createReadStream } from 'node:fs';
import { open, type FileHandle } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { isRecord, parseJson, stringifyJson } from '../../model';
import type { PastChange } from '../../plan';
import {
  FORMAT,
  type EndLine,
  type IntentLine,
  type Line,
  type ProgressLine,
  type ActionCounts,
} from './format';

export const FILE_CONCURRENCY = 16;
const CHUNK_BYTES = 256 * 1024;
/** More than the first or the last line of a file ever takes. */
const EDGE_BYTES = 8 * 1024;

/** What the ends of a file say. */
export interface Summary extends IntentLine {
  /** Absent if no outcome is known. */
  readonly actions?: ActionCounts;
  /** When the commit ended, if it has been seen to. */
  readonly ended?: string;
}

/** Appends to the file of one commit. No other window ever writes to it, so there are no locks. */
export class EntryWriter {
  written = 0;

  private constructor(
    private readonly file: FileHandle,
    private readonly mostBytes: number,
  ) {}

  static async create(path: string, mostBytes: number): Promise<EntryWriter> {
    return new EntryWriter(await open(path, 'ax', 0o600), mostBytes);
  }

  /** Past its size, a file still says what happened to each object, but no longer holds them. */
  async append(lines: Iterable<Line>): Promise<void> {
    let chunk = '';
    for (const line of lines) {
      const isFull = this.written > this.mostBytes;
      const text = printLine(isFull ? { ...line, before: undefined, after: undefined } : line);
      this.written += Buffer.byteLength(text);
      chunk += text;
      if (chunk.length < CHUNK_BYTES) continue;
      await this.file.appendFile(chunk);
      chunk = '';
    }
    await this.file.appendFile(chunk);
  }

  /** An empty file still says that a change was made, and cannot pass for all of it. */
  empty(): Promise<void> {
    return this.file.truncate();
  }

  close(): Promise<void> {
    return this.file.close();
  }
}

/** JSON allows U+2028 and U+2029 in a string, but from Node 24 on a reader ends a line at them. */
function printLine(line: object): string {
  return `${stringifyJson(line).replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029')}\n`;
}

/** A kill can leave half a line. */
function parseLine(text = ''): Line | undefined {
  try {
    const value = parseJson(text);
    return isRecord(value) ? (value as unknown as Line) : undefined;
  } catch {
    return undefined;
  }
}

function tallyIn(text: string | undefined): ProgressLine | EndLine | undefined {
  const line = parseLine(text);
  return line?.line === 'progress' || line?.line === 'end' ? line : undefined;
}

/** Undefined for a file that is damaged, or of a format that this release does not know. */
export async function readSummary(path: string): Promise<Summary | undefined> {
  const file = await open(path);
  try {
    const linesAt = async (position: number) => {
      const { buffer, bytesRead } = await file.read(
        Buffer.alloc(EDGE_BYTES),
        0,
        EDGE_BYTES,
        position,
      );
      return buffer.toString('utf8', 0, bytesRead).trimEnd().split('\n');
    };
    const first = parseLine((await linesAt(0))[0]);
    if (first?.line !== 'intent' || first.format !== FORMAT) return undefined;
    const { size } = await file.stat();
    const tail = await linesAt(Math.max(0, size - EDGE_BYTES));
    const last = tallyIn(tail.at(-1)) ?? tail.map(tallyIn).findLast(Boolean);
    if (last?.line === 'end')
      return { ...first, actions: last.actions, ended: last.time ?? first.time };
    return last ? { ...first, actions: last.actions } : first;
  } finally {
    await file.close();
  }
}

export async function readChanges(path: string): Promise<PastChange[]> {
  const changes = new Map<number, PastChange>();
  for await (const text of createInterface({
    input: createReadStream(path),
    crlfDelay: Infinity,
  })) {
    const parsed = parseLine(text);
    if (parsed?.line !== 'change' && parsed?.line !== 'outcome') continue;
    const { line, index, ...fields } = parsed;
    const planned = changes.get(index);
    if (parsed.line === 'change')
      changes.set(index, { ...fields, ref: parsed.ref, type: parsed.type, action: 'unknown' });
    else if (planned) changes.set(index, { ...planned, ...fields });
  }
  return [...changes.values()];
}

/** Another window may prune or clear at any moment. */
export function unlessGone(error: unknown): undefined {
  if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
  return undefined;
}
