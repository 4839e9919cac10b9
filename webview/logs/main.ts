import { Matcher } from './matcher';
import type { ToHost, ToPage } from './protocol';
import { LogView } from './view';

const host = acquireVsCodeApi();
const send = (message: ToHost) => host.postMessage(message);
let view: LogView | undefined;

addEventListener('message', ({ data: message }: MessageEvent<ToPage>) => {
  switch (message.type) {
    case 'reset':
      view ??= new LogView(message.setup, new Matcher(document.body.dataset.worker ?? ''), send);
      view.reset(message.setup);
      break;
    case 'events':
      void view?.accept(message.events).then(() => send({ type: 'taken', batch: message.batch }));
      break;
    case 'stopped':
      view?.stop(message.reason);
      break;
  }
});
send({ type: 'ready' });
