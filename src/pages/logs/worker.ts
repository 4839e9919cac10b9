// The entry of the thread in which a log view's filter runs.
import { parentPort } from 'node:worker_threads';
import { matches, spansOf } from '../../../webview/logs/pattern';
import type { MatchTask } from './matcher';

parentPort?.on('message', ({ task, pattern, texts }: MatchTask) => {
  parentPort?.postMessage(
    texts.map((text) => (task === 'match' ? matches : spansOf)(pattern, text)),
  );
});
parentPort?.postMessage('ready');
