import { element } from './dom';
import type { Heading, PageFocus } from './protocol';

const host = acquireVsCodeApi();

/** For the end of the page's status line. It is kept up to date. */
export const heading = element('span', 'subject');

export function send(message: { readonly type: string }): void {
  host.postMessage(message);
}

/** Joins the page to its presenter. The type of its messages is the one that `receive` declares. */
export function connect(
  receive: (message: never) => void,
  onHeading?: (heading: Heading) => void,
): void {
  addEventListener('message', ({ data }: MessageEvent<{ type: string }>) => {
    if (data.type === 'heading') {
      showHeading(data as Heading);
      onHeading?.(data as Heading);
    } else if (data.type === 'echo') send(data);
    else receive(data as never);
  });
  send({ type: 'ready' });
  const tell = (type: PageFocus['type']) => send({ type });
  addEventListener('focus', () => tell('focus'));
  addEventListener('blur', () => tell('blur'));
  if (document.hasFocus()) tell('focus');
}

function showHeading({ request, subject, cluster, isProtected }: Heading): void {
  host.setState(request);
  const name = element('span', isProtected ? 'cluster protected' : 'cluster', cluster);
  heading.replaceChildren(`${subject} on `, name);
}
