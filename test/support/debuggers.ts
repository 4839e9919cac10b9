// Just enough of each debugger's protocol to stop at a breakpoint.
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import type { TestContext } from 'vitest';
import { eventually } from './eventually';

const SECONDS = 90;

async function connectTo({ onTestFinished }: TestContext, port: number): Promise<Socket> {
  const socket = connect(port, '127.0.0.1').on('error', () => undefined);
  onTestFinished(() => void socket.destroy());
  await once(socket, 'connect');
  return socket;
}

/** Attaches over the Debug Adapter Protocol as an editor does, and gives the frame in which the program stops. */
export async function stopOverDap(context, port, configuration, path: string, line: number) {
  const socket = await connectTo(context, port);
  const messages = [];
  let unread = '';
  socket.setEncoding('latin1').on('data', (text) => {
    unread += text;
    for (let head; (head = /^Content-Length: (\d+)\r\n\r\n/.exec(unread));) {
      const end = head[0].length + Number(head[1]);
      if (unread.length < end) return;
      messages.push(JSON.parse(unread.slice(head[0].length, end)));
      unread = unread.slice(end);
    }
  });
  const next = (test) => eventually(() => messages.find(test) ?? false, SECONDS);
  let sent = 0;
  const ask = async (command, args = {}) => {
    const seq = ++sent;
    const text = JSON.stringify({ seq, type: 'request', command, arguments: args });
    socket.write(`Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`);
    const { success, message, body } = await next(({ request_seq }) => request_seq === seq);
    if (!success) throw new Error(`${command}: ${message} ${JSON.stringify(body)}`);
    return body;
  };
  const dialect = { pathFormat: 'path', linesStartAt1: true, columnsStartAt1: true };
  await ask('initialize', { adapterID: configuration.type, ...dialect });
  const attached = ask('attach', configuration);
  await Promise.race([next(({ event }) => event === 'initialized'), attached]);
  await ask('setBreakpoints', { source: { path }, breakpoints: [{ line }] });
  await ask('configurationDone');
  await attached;
  const { body } = await next(({ body }) => body?.reason === 'breakpoint');
  const [top] = (await ask('stackTrace', { threadId: body.threadId })).stackFrames;
  const evaluate = async (expression) =>
    (await ask('evaluate', { expression, frameId: top.id, context: 'watch' })).result;
  return { path: top.source.path, line: top.line, evaluate };
}
