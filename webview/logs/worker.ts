import type { Job } from './matcher';
import { keeps, spansOf } from './pattern';

addEventListener('message', ({ data: { task, pattern, texts } }: MessageEvent<Job>) => {
  postMessage(
    texts.map((text) => (task === 'keep' ? keeps(pattern, text) : spansOf(pattern, text))),
  );
});
postMessage('ready');
