import { messageOf, OpsError, toOpsError } from '../../model';

export interface CopyResult {
  files: number;
  bytes: number;
  /** What was left out, each with the reason. Absent if nothing was. */
  skipped?: string[];
  /** What was written to while it was read, if the container's tar says so. */
  changed?: string[];
}

export interface CopyOptions {
  /** A file or a folder, whose base name is kept. */
  readonly from: string;
  /** It is created if it does not exist. */
  readonly toDirectory: string;
  readonly signal: AbortSignal;
  /** `total` is known only for local files. */
  readonly onProgress?: (bytes: number, total?: number) => void;
}

/** Counts what a copy has done. */
export class CopyProgress {
  readonly result: CopyResult = { files: 0, bytes: 0 };

  constructor(private readonly onProgress?: (bytes: number) => void) {}

  /** Passes one file's content on. */
  async *file(content: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of content) {
      this.result.bytes += chunk.length;
      this.onProgress?.(this.result.bytes);
      yield chunk;
    }
    this.result.files++;
  }

  skip(path: string, reason: string): void {
    (this.result.skipped ??= []).push(`${path} (${reason})`);
  }
}

/** Node's own message names the call, the path and the cause. */
export function copyFailure(error: unknown, from: string): OpsError {
  if (error instanceof OpsError || (error instanceof Error && error.name === 'AbortError'))
    return toOpsError(error);
  const message = messageOf(error);
  return new OpsError(
    message.startsWith('ENOENT') ? 'NotFound' : 'Failed',
    `Could not copy ${from}: ${message}`,
  );
}

export function requireBaseName(name: string, from: string): string {
  if (!/^\.{0,2}$/.test(name)) return name;
  throw new OpsError(
    'InvalidArgument',
    `${JSON.stringify(from)} does not end in the name of a file or folder.`,
  );
}
