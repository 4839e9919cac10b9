import { once } from 'node:events';
import { OpsError, throwIfAborted, timeSlicer } from '../../model';
import { refuseIfTooLarge, type Source, type SourceWarning, type Span } from '../source';
import { longestDocument, onlyValue, readDocuments, type ReadDocument } from './documents';
import { outlineOf, type Outline } from './outline';
import { giveBackThread, takeThread } from './threads';

/** The full reader takes about 100 ms for this many characters, and cannot stop halfway. */
const LONGEST_IN_THIS_THREAD = 50_000;

/** For fewer files, starting a thread costs more than it saves. */
const FEWEST_FILES = 200;

/** After `read`, a thread answers each `next` with a document. */
export type WorkerTask =
  | { type: 'read'; source: Source }
  | { type: 'next' }
  | { type: 'outline'; text: string }
  | { type: 'files'; paths: readonly string[] };

/** A `ReadDocument` as it passes between threads, or null after the last. */
export type WorkerReply =
  | (Span & { value: unknown; warnings: readonly SourceWarning[] })
  | (Span & { fault: Pick<OpsError, 'code' | 'message' | 'location' | 'reason' | 'hint'> })
  | null;

/** Null too if the thread runs out of memory: a problem without its line is still worth showing. */
export async function outlineSoon(text: string): Promise<Outline | null> {
  if (text.length <= LONGEST_IN_THIS_THREAD) return outlineOf(text);
  const thread = takeThread();
  thread.postMessage({ type: 'outline', text } satisfies WorkerTask);
  const [outline] = (await once(thread, 'message').catch(() => [])) as [(Outline | null)?];
  giveBackThread(thread, outline !== undefined);
  return outline ?? null;
}

/**
 * The texts of some of these files, by path. The caller reads the rest singly. A thread that may block
 * reads a small file in a tenth of the time that this one takes to wait for each step.
 */
export async function readSmallFiles(
  paths: readonly string[],
  signal?: AbortSignal,
): Promise<ReadonlyMap<string, string>> {
  if (paths.length < FEWEST_FILES) return new Map();
  const thread = takeThread();
  thread.postMessage({ type: 'files', paths } satisfies WorkerTask);
  const [texts] = (await once(thread, 'message', { signal }).catch(() => [])) as [
    Map<string, string>?,
  ];
  giveBackThread(thread, texts !== undefined);
  return texts ?? new Map();
}

/** `readDocuments`, which lets other work run however long the text or one of its documents is. */
export async function* streamDocuments(
  source: Source,
  signal: AbortSignal,
): AsyncGenerator<ReadDocument> {
  refuseIfTooLarge(source.text.length, source.file);
  const { text } = source;
  if (text.length > LONGEST_IN_THIS_THREAD && longestDocument(text) > LONGEST_IN_THIS_THREAD) {
    yield* readInThread(source, signal);
    return;
  }
  const pause = timeSlicer();
  for (const read of readDocuments(source)) {
    yield read;
    await pause();
    throwIfAborted(signal);
  }
}

async function* readInThread(source: Source, signal: AbortSignal): AsyncGenerator<ReadDocument> {
  const thread = takeThread();
  let isDone = false;
  try {
    const { text, file, generated } = source;
    thread.postMessage({ type: 'read', source: { text, file, generated } } satisfies WorkerTask);
    for (;;) {
      thread.postMessage({ type: 'next' } satisfies WorkerTask);
      const [reply] = (await once(thread, 'message', { signal })) as [WorkerReply];
      isDone = !reply;
      if (!reply) return;
      const { start, end, ...read } = reply;
      const document = { source, start, end };
      if ('fault' in read) {
        const { code, message, ...details } = read.fault;
        yield { document, error: new OpsError(code, message, details) };
      } else yield { document, ...read };
    }
  } finally {
    giveBackThread(thread, isDone);
  }
}

/** `parseValue` for a text that may be long. */
export async function readValue(text: string, signal: AbortSignal): Promise<unknown> {
  const documents: ReadDocument[] = [];
  for await (const read of streamDocuments({ text }, signal)) if (documents.push(read) > 1) break;
  return onlyValue(documents);
}
