// The entry of a thread that works on long texts and many files, one job after another.
import { parentPort } from 'node:worker_threads';
import { smallTextsOf } from '../small-files';
import { readDocuments, type ReadDocument } from './documents';
import { outlineOf, packed } from './outline';
import type { WorkerTask, WorkerReply } from './threaded';

function nextReply(documents: Iterator<ReadDocument>): WorkerReply {
  const next = documents.next();
  if (next.done) return null;
  const {
    document: { start, end },
    ...read
  } = next.value;
  if (!('error' in read)) return { start, end, ...read };
  const { code, message, location, reason, hint } = read.error;
  return { start, end, fault: { code, message, location, reason, hint } };
}

let documents: Iterator<ReadDocument> = [].values();

parentPort?.on('message', (job: WorkerTask) => {
  if (job.type === 'read') documents = readDocuments(job.source);
  else if (job.type === 'next') parentPort?.postMessage(nextReply(documents));
  else if (job.type === 'files') parentPort?.postMessage(smallTextsOf(job.paths));
  else {
    const outline = outlineOf(job.text);
    parentPort?.postMessage(outline && packed(outline));
  }
});
