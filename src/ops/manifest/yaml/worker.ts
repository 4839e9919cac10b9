// The entry of a thread that reads one source. It answers each message with the next document.
import { parentPort, workerData } from 'node:worker_threads';
import type { Source } from '../source';
import { readDocuments } from './documents';
import type { Reply } from './threaded';

const documents = readDocuments(workerData as Source);

function nextReply(): Reply {
  const next = documents.next();
  if (next.done) return null;
  const {
    document: { start, end },
    ...read
  } = next.value;
  if (!('error' in read)) return { start, end, ...read };
  const { code, message, location, hint } = read.error;
  return { start, end, fault: { code, message, location, hint } };
}

parentPort?.on('message', () => parentPort?.postMessage(nextReply()));
