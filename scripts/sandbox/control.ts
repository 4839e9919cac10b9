import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { filesOf } from './layout';

/** Kills the API server of the sandbox in `folder`, or starts it again and waits until it is ready. */
export async function controlApiServer(folder: string, action: 'stop' | 'start'): Promise<void> {
  const request = get({
    socketPath: filesOf(folder).controlSocket,
    path: `/${action}`,
    agent: false,
  });
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  const complaint = await text(response);
  if (response.statusCode !== 200)
    throw new Error(`The API server did not ${action}: ${complaint}`);
}
